#include "cmd/tp-bench/markdown.h"

#include <string.h>

#include "cmd/tp-bench/tables.h"
#include "cmd/tp-bench/warnings.h"
#include "lib/base/text.h"

/* The label is Markdown. The text is escaped, whatever bytes it holds. */
static void print_paragraph(FILE *out, const char *label, const char *text)
{
	fprintf(out, "\n%s", label);
	while (*text) {
		const size_t length = utf8_length(text);
		char character[5] = "";

		if (strchr("\\`*_[]<>&|~#$", *text))
			putc('\\', out);
		memcpy(character, text, length ? length : 1);
		text_print(out, character);
		text += strlen(character);
	}
	putc('\n', out);
}

static void print_failure(FILE *out, const struct failure *failure,
			  enum run_kind kind, enum build_role build)
{
	const struct memory_sentence memory = failure_describe_memory(failure);
	char label[80];

	snprintf(label, sizeof label, "**%s failed%s:** ",
		 run_names[kind].heading,
		 build == BUILD_BASELINE ? " in the baseline" : "");
	print_paragraph(out, label, failure->reason);
	if (memory.text[0])
		print_paragraph(out, "Memory: ", memory.text);
	if (failure->last_output[0])
		print_paragraph(out, "Last output: ", failure->last_output);
}

static void print_trace(FILE *out, const struct measurements *all,
			const struct trace_runs *trace)
{
	struct strvec warnings = { 0 };

	print_paragraph(out, "## ", trace->file->path);
	tables_print_trace(out, TABLE_MARKDOWN, all, trace);
	if (!trace->file->is_readable)
		print_paragraph(out, "**No run was made:** ",
				trace->file->failure.reason);
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
		for (enum build_role build = 0; build < BUILDS; build++)
			if (trace->series[kind][build].failed)
				print_failure(
					out,
					&trace->series[kind][build].failure,
					kind, build);
	warnings_find(&warnings, trace);
	for (size_t i = 0; i < warnings.count; i++)
		print_paragraph(out, "Warning: ", warnings.list[i]);
	strvec_free(&warnings);
}

void markdown_write(FILE *out, const struct measurements *all)
{
	const struct inputs *inputs = all->inputs;

	fputs("# tp-bench\n", out);
	for (enum build_role build = 0; build < inputs->build_count; build++) {
		print_paragraph(out,
				build == BUILD_OUT ? "Build: " : "Baseline: ",
				inputs->builds[build].folder);
		if (all->versions[build].text[0])
			print_paragraph(out, "Shell version: ",
					all->versions[build].text);
	}
	if (all->was_stopped)
		fputs("\n**Stopped before all runs were made.**\n", out);
	for (size_t i = 0; i < inputs->trace_count; i++)
		print_trace(out, all, &all->traces[i]);
}
