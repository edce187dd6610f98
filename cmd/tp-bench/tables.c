#include "cmd/tp-bench/tables.h"

#include <math.h>
#include <string.h>

#include "cmd/tp-bench/results.h"
#include "cmd/tp-bench/warnings.h"
#include "lib/message.h"
#include "lib/text.h"

enum {
	TITLE_WIDTH = 14,
	CELL_WIDTH = 10,
};

struct page {
	FILE *out;
	bool is_markdown;
	const struct bench *bench;
	const struct trial *trial;
};

static void print_row(const struct page *page, const char *const *cells)
{
	char line[256];
	int length = sprintf(line, page->is_markdown ? "| %-*s |" : "%-*s",
			     TITLE_WIDTH, *cells);

	while (*++cells)
		length += sprintf(line + length,
				  page->is_markdown ? " %*s |" : " %*s",
				  CELL_WIDTH, *cells);
	report(page->out, "%s", line);
}

static void print_head(const struct page *page, const char *const *cells)
{
	report(page->out, "%s", "");
	print_row(page, cells);
	if (!page->is_markdown)
		return;
	for (fputs("|---|", page->out); *++cells;)
		fputs("--:|", page->out);
	putc('\n', page->out);
}

static struct stamp spell(enum figure figure, double value)
{
	const double size =
		value / (figure == FIGURE_THROUGHPUT ? 1e6 : 1 << 20);
	struct stamp text = { "-" };

	if (!isfinite(value))
		return text;
	if (figure != FIGURE_THROUGHPUT && figure < FIGURE_ANONYMOUS)
		return stamp_nanoseconds(value * 1e9);
	snprintf(text.text, sizeof text.text, "%.*f %s",
		 size < 9.995 ? 2 : size < 999.95, size,
		 figure == FIGURE_THROUGHPUT ? "MB/s" : "MiB");
	return text;
}

static void print_single_runs(const struct page *page)
{
	print_head(page, WORDS("", "Regular", "Sort only"));
	for (enum figure f = 0; f < FIGURES; f++)
		print_row(page,
			  WORDS(figure_names[f].title,
				spell(f, summarise(page->trial, RUN_REGULAR,
						   BUILD_OUT, f)
						 .median)
					.text,
				spell(f, summarise(page->trial, RUN_SORT_ONLY,
						   BUILD_OUT, f)
						 .median)
					.text));
}

static void print_series(const struct page *page, enum run_kind kind,
			 enum build_role build)
{
	char title[32];

	if (!page->trial->series[kind][build].runs.count)
		return;
	snprintf(title, sizeof title, "%s x%zu",
		 build		       ? "Baseline"
		 : kind == RUN_REGULAR ? "Regular"
				       : "Sort only",
		 page->trial->series[kind][build].runs.count);
	print_head(page, WORDS(title, "Median", "Mean", "95% +/-", "Deviation",
			       "Min", "Max"));
	for (enum figure f = 0; f < FIGURES; f++) {
		const struct summary s = summarise(page->trial, kind, build, f);

		print_row(page,
			  WORDS(figure_names[f].title, spell(f, s.median).text,
				spell(f, s.mean.value).text,
				spell(f, s.mean.high - s.mean.value).text,
				spell(f, s.deviation).text,
				spell(f, s.min).text, spell(f, s.max).text));
	}
}

static struct stamp spell_ratio(double ratio)
{
	struct stamp text = { "-" };

	if (isfinite(ratio))
		snprintf(text.text, sizeof text.text, "%.3f", ratio);
	return text;
}

static void print_contrasts(const struct page *page, enum run_kind kind)
{
	const size_t traces = page->bench->trial_count;
	char from[32], verdict[32];

	if (!page->trial->series[kind][BUILD_BASELINE].runs.count)
		return;
	snprintf(from, sizeof from, "%.1f%% from",
		 floor(1000 * ratio_confidence(traces)) / 10);
	print_head(page, WORDS(kind == RUN_REGULAR ? "Regular" : "Sort only",
			       "Ratio", from, "to", "  Verdict "));
	for (enum figure f = 0; f < FIGURES; f++) {
		const struct contrast c =
			contrast(page->trial, kind, f, traces);

		snprintf(verdict, sizeof verdict, "  %-8s",
			 judgement_names[c.judgement]);
		print_row(page, WORDS(figure_names[f].title,
				      spell_ratio(c.ratio.value).text,
				      spell_ratio(c.ratio.low).text,
				      spell_ratio(c.ratio.high).text, verdict));
	}
}

static void print_figures(const struct page *page)
{
	const struct trial *trial = page->trial;
	const double share = sorting_share(trial, BUILD_OUT),
		     before = sorting_share(trial, BUILD_BASELINE);

	if (!trial->series[RUN_REGULAR][BUILD_OUT].runs.count &&
	    !trial->series[RUN_SORT_ONLY][BUILD_OUT].runs.count)
		return;
	if (page->bench->settings.runs == 1)
		print_single_runs(page);
	for (enum run_kind kind = RUN_REGULAR;
	     kind < RUN_KINDS && page->bench->settings.runs > 1; kind++) {
		print_series(page, kind, BUILD_OUT);
		print_series(page, kind, BUILD_BASELINE);
	}
	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++)
		print_contrasts(page, kind);
	if (!isfinite(share))
		return;
	report(page->out, "%s", "");
	report(page->out,
	       isfinite(before)
		       ? "Sorting takes %.0f%% of the time, and %.0f%% in the baseline."
		       : "Sorting takes %.0f%% of the time.",
	       100 * share, 100 * before);
}

void trial_print(FILE *out, const struct bench *bench,
		 const struct trial *trial)
{
	int64_t top = 0;

	print_figures(&(struct page){ out, false, bench, trial });
	/* Both builds get one scale. */
	for (enum build_role build = 0; build < BUILDS; build++) {
		const double peak =
			summarise(trial, RUN_REGULAR, build, FIGURE_PEAK).max;

		top = peak > (double)top ? (int64_t)peak : top;
	}
	for (enum build_role build = 0; build < BUILDS && top; build++)
		curve_print(out, &trial->series[RUN_REGULAR][build].curve,
			    build ? "The same for the baseline"
				  : "Resident memory during a regular load",
			    top);
}

/* As plain text, whatever it holds. */
static void print_markdown_line(FILE *out, const char *start, const char *text)
{
	fprintf(out, "\n%s", start);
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

static void print_markdown_failure(FILE *out, const struct failure *failure,
				   enum run_kind kind, enum build_role build)
{
	const struct memory_sentence memory = failure_describe_memory(failure);
	char label[80];

	snprintf(label, sizeof label, "**%s failed%s:** ",
		 run_names[kind].heading,
		 build == BUILD_BASELINE ? " in the baseline" : "");
	print_markdown_line(out, label, failure->reason);
	if (memory.text[0])
		print_markdown_line(out, "Memory: ", memory.text);
	if (failure->last_output[0])
		print_markdown_line(out, "Last output: ", failure->last_output);
}

static void print_markdown_failures(FILE *out, const struct trial *trial)
{
	if (trial->unreadable.reason[0])
		print_markdown_line(out, "**No run was made:** ",
				    trial->unreadable.reason);
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
		for (enum build_role build = 0; build < BUILDS; build++)
			if (trial->series[kind][build].failed)
				print_markdown_failure(
					out,
					&trial->series[kind][build].failure,
					kind, build);
}

void tables_write_markdown(FILE *out, const struct bench *bench)
{
	fputs("# tp-bench\n", out);
	for (size_t i = 0; i < bench->build_count; i++) {
		print_markdown_line(out, i ? "Baseline: " : "Build: ",
				    bench->builds[i].folder);
		if (bench->builds[i].version[0])
			print_markdown_line(
				out, "Its shell: ", bench->builds[i].version);
	}
	if (bench->sv.stop_signal)
		fputs("\n**Stopped before all runs were made.**\n", out);
	for (const struct trial *trial = bench->trials;
	     trial < bench->trials + bench->trial_count; trial++) {
		struct words doubts = { 0 };

		print_markdown_line(out, "## ", trial->trace);
		print_figures(&(struct page){ out, true, bench, trial });
		print_markdown_failures(out, trial);
		doubts_find(&doubts, trial);
		for (size_t i = 0; i < doubts.count; i++)
			print_markdown_line(out, "Warning: ", doubts.list[i]);
		words_free(&doubts);
	}
}
