#include "cmd/tp-bench/markdown.h"

#include "cmd/tp-bench/tables.h"
#include "lib/format/markdown.h"

static void print_failure(FILE *out, const struct failure *failure,
			  enum run_kind kind, enum build_role build)
{
	const struct memory_sentence memory = failure_describe_memory(failure);
	char label[80];

	snprintf(label, sizeof label, "**%s failed%s:** ",
		 run_names[kind].heading,
		 build == BUILD_BASELINE ? " in the baseline" : "");
	markdown_print_paragraph(out, label, failure->reason);
	if (memory.text[0])
		markdown_print_paragraph(out, "Memory: ", memory.text);
	if (failure->last_output[0])
		markdown_print_paragraph(out,
					 "Last output: ", failure->last_output);
}

static void print_trace(FILE *out, const struct measurements *all,
			const struct trace_runs *trace)
{
	const bool is_compared = all->inputs->build_count > 1;

	if (is_compared && !trace_failed(trace))
		return;
	markdown_print_paragraph(out, "## ", trace->file->path);
	if (!is_compared)
		tables_print_trace(out, TABLE_MARKDOWN, all, trace);
	if (!trace->file->is_readable)
		markdown_print_paragraph(out, "**No run was made:** ",
					 trace->file->failure.reason);
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
		for (enum build_role build = 0; build < BUILDS; build++)
			if (trace->series[kind][build].failed)
				print_failure(
					out,
					&trace->series[kind][build].failure,
					kind, build);
}

void markdown_write(FILE *out, const struct measurements *all)
{
	const struct inputs *inputs = all->inputs;

	for (enum build_role build = 0; build < inputs->build_count; build++) {
		markdown_print_paragraph(
			out, build == BUILD_OUT ? "Build: " : "Baseline: ",
			inputs->builds[build].folder);
		if (all->versions[build].text[0])
			markdown_print_paragraph(out, "Shell version: ",
						 all->versions[build].text);
	}
	if (all->was_stopped)
		fputs("\n**Stopped before all runs were made.**\n", out);
	for (size_t i = 0; i < inputs->trace_count; i++)
		print_trace(out, all, &all->traces[i]);
}
