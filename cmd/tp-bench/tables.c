#include "cmd/tp-bench/tables.h"

#include <math.h>
#include <string.h>

#include "cmd/tp-bench/results.h"
#include "lib/base/message.h"
#include "lib/base/strvec.h"

enum {
	TITLE_WIDTH = 14,
	CELL_WIDTH = 10,
};

struct printer {
	FILE *out;
	bool is_markdown;
	const struct trace_runs *trace;
};

static const char *title_of_kind(enum run_kind kind)
{
	return kind == RUN_REGULAR ? "Regular" : "Sort only";
}

static void print_row(const struct printer *printer, const char *const *cells)
{
	char line[256];
	int length = sprintf(line, printer->is_markdown ? "| %-*s |" : "%-*s",
			     TITLE_WIDTH, *cells);

	while (*++cells)
		length += sprintf(line + length,
				  printer->is_markdown ? " %*s |" : " %*s",
				  CELL_WIDTH, *cells);
	report(printer->out, "%s", line);
}

static void print_header(const struct printer *printer,
			 const char *const *cells)
{
	report(printer->out, "%s", "");
	print_row(printer, cells);
	if (!printer->is_markdown)
		return;
	fputs("|---|", printer->out);
	while (*++cells)
		fputs("--:|", printer->out);
	putc('\n', printer->out);
}

/* A value with its unit, to about three digits; "-" if it is not known. */
static struct stamp format_value(enum metric metric, double value)
{
	const bool is_rate = metric == METRIC_THROUGHPUT;
	const double size = value / (is_rate ? 1e6 : 1 << 20);
	const int decimals = size < 9.995 ? 2 : size < 999.95 ? 1 : 0;
	struct stamp cell = { "-" };

	if (!isfinite(value))
		return cell;
	if (metric == METRIC_LOAD || metric == METRIC_WALL ||
	    metric == METRIC_CPU)
		return stamp_nanoseconds(value * 1e9);
	snprintf(cell.text, sizeof cell.text, "%.*f %s", decimals, size,
		 is_rate ? "MB/s" : "MiB");
	return cell;
}

static struct stamp format_ratio(double ratio)
{
	struct stamp cell = { "-" };

	if (isfinite(ratio))
		snprintf(cell.text, sizeof cell.text, "%.3f", ratio);
	return cell;
}

static void print_single_runs(const struct printer *printer)
{
	print_header(printer, STRINGS("", title_of_kind(RUN_REGULAR),
				      title_of_kind(RUN_SORT_ONLY)));
	for (enum metric m = 0; m < METRICS; m++) {
		const struct summary regular =
			summarise(printer->trace, RUN_REGULAR, BUILD_OUT, m);
		const struct summary sort_only =
			summarise(printer->trace, RUN_SORT_ONLY, BUILD_OUT, m);

		print_row(printer,
			  STRINGS(metric_names[m].title,
				  format_value(m, regular.median).text,
				  format_value(m, sort_only.median).text));
	}
}

static void print_series(const struct printer *printer, enum run_kind kind,
			 enum build_role build)
{
	const size_t count = printer->trace->series[kind][build].runs.count;
	char title[32];

	if (!count)
		return;
	snprintf(title, sizeof title, "%s x%zu",
		 build == BUILD_BASELINE ? "Baseline" : title_of_kind(kind),
		 count);
	print_header(printer, STRINGS(title, "Median", "Mean", "95% +/-",
				      "Deviation", "Min", "Max"));
	for (enum metric m = 0; m < METRICS; m++) {
		const struct summary s =
			summarise(printer->trace, kind, build, m);

		print_row(printer,
			  STRINGS(metric_names[m].title,
				  format_value(m, s.median).text,
				  format_value(m, s.mean.value).text,
				  format_value(m, s.mean.high - s.mean.value)
					  .text,
				  format_value(m, s.deviation).text,
				  format_value(m, s.min).text,
				  format_value(m, s.max).text));
	}
}

static void print_comparison(const struct printer *printer, enum run_kind kind,
			     size_t trace_count)
{
	char from[32], verdict[32];

	if (!printer->trace->series[kind][BUILD_BASELINE].runs.count)
		return;
	snprintf(from, sizeof from, "%.1f%% from",
		 floor(1000 * ratio_confidence(trace_count)) / 10);
	print_header(printer, STRINGS(title_of_kind(kind), "Ratio", from, "to",
				      "  Verdict "));
	for (enum metric m = 0; m < METRICS; m++) {
		const struct comparison c =
			compare_builds(printer->trace, kind, m, trace_count);

		snprintf(verdict, sizeof verdict, "  %-8s",
			 change_verdict_name(c.verdict));
		print_row(printer,
			  STRINGS(metric_names[m].title,
				  format_ratio(c.ratio.value).text,
				  format_ratio(c.ratio.low).text,
				  format_ratio(c.ratio.high).text, verdict));
	}
}

static void print_sorting_share(FILE *out, const struct trace_runs *trace)
{
	const double percent = 100 * sorting_share(trace, BUILD_OUT);
	const double baseline = 100 * sorting_share(trace, BUILD_BASELINE);

	if (!isfinite(percent))
		return;
	report(out, "%s", "");
	if (isfinite(baseline))
		report(out,
		       "Sorting takes %.0f%% of the time, and %.0f%% in the baseline.",
		       percent, baseline);
	else
		report(out, "Sorting takes %.0f%% of the time.", percent);
}

void tables_print_trace(FILE *out, enum table_style style,
			const struct measurements *all,
			const struct trace_runs *trace)
{
	const struct printer printer = { out, style == TABLE_MARKDOWN, trace };

	if (!trace->series[RUN_REGULAR][BUILD_OUT].runs.count &&
	    !trace->series[RUN_SORT_ONLY][BUILD_OUT].runs.count)
		return;
	if (all->has_repeats)
		for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS;
		     kind++) {
			print_series(&printer, kind, BUILD_OUT);
			print_series(&printer, kind, BUILD_BASELINE);
		}
	else
		print_single_runs(&printer);
	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++)
		print_comparison(&printer, kind, all->inputs->trace_count);
	print_sorting_share(out, trace);
}

/* The script printed MiB with the label MB, and did not round the number. */
static void format_script_memory(char *text, size_t size, double bytes)
{
	int length = snprintf(text, size, ", Memory: %.10f", bytes / (1 << 20));

	while (text[length - 1] == '0' && text[length - 2] != '.')
		length--;
	memcpy(text + length, "MB", sizeof "MB");
}

void tables_print_time_taken(FILE *out, const struct trace_runs *trace,
			     enum run_kind kind)
{
	const struct series *series = &trace->series[kind][BUILD_OUT];
	const struct summary resting =
		summarise(trace, kind, BUILD_OUT, METRIC_ANONYMOUS);
	char memory[48] = "", median[32];

	if (kind == RUN_REGULAR && resting.count)
		format_script_memory(memory, sizeof memory, resting.median);
	snprintf(median, sizeof median, "%.2f",
		 summarise(trace, kind, BUILD_OUT, METRIC_LOAD).median);
	report(out, "Time taken: %ss%s",
	       series->runs.count == 1 ? series->runs.list->load.seconds_text
				       : median,
	       memory);
}
