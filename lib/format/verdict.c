#include "lib/format/verdict.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "lib/base/message.h"
#include "lib/base/stats.h"

/* In floating point, 1.1 over 1 is slightly more than a limit of 10%. */
#define ROUNDING_ERROR 1e-9

enum {
	ROWS_MAX = 30,
};

/* The worst comes first. */
enum rank {
	RANK_OVER_LIMIT,
	RANK_SLOWER,
	RANK_INCONCLUSIVE,
	RANK_FASTER,
	RANK_SAME,
};

struct ranked_figure {
	struct figure figure;
	enum rank rank;
	size_t order;
};

int verdict_check_settings(const struct verdict_settings *settings,
			   bool has_baseline)
{
	if (has_baseline || (isnan(settings->fail_over) && !settings->strict))
		return 0;
	return fail_usage("--%s needs a --baseline to compare with",
			  settings->strict ? "strict" : "fail-over");
}

int verdict_open(struct verdict *verdict,
		 const struct verdict_settings *settings)
{
	verdict->settings = settings;
	return markdown_open(&verdict->markdown, settings->markdown);
}

void verdict_add(struct verdict *verdict, struct figure figure,
		 const char *format, ...)
{
	static const uint8_t ranks[] = {
		[CHANGE_INCONCLUSIVE] = RANK_INCONCLUSIVE,
		[CHANGE_SAME] = RANK_SAME,
		[CHANGE_SLOWER] = RANK_SLOWER,
		[CHANGE_FASTER] = RANK_FASTER,
	};
	const double percent = figure_percent(&figure),
		     limit = verdict->settings->fail_over;
	const bool is_over = percent > limit + ROUNDING_ERROR;
	va_list args;

	va_start(args, format);
	vsnprintf(figure.name, sizeof figure.name, format, args);
	va_end(args);
	if (is_over && figure.verdict == CHANGE_SAME &&
	    percent > 100 * SMALLEST_CHANGE) {
		figure.verdict = CHANGE_INCONCLUSIVE;
		warning("%s is inconclusive: %+.1f%% is over --fail-over %g, but noise could explain it; record more runs",
			figure.name, percent, limit);
	}

	const struct ranked_figure row = { figure,
					   is_over && figure.verdict ==
								   CHANGE_SLOWER
						   ? RANK_OVER_LIMIT
						   : ranks[figure.verdict],
					   verdict->figures.count };

	verdict->has_gaps |= row.rank == RANK_INCONCLUSIVE;
	verdict->failed |= !array_push(&verdict->figures, row);
}

void verdict_add_failed_run(struct verdict *verdict)
{
	warning("the comparison is incomplete, because a run failed or was interrupted");
	verdict->has_gaps = true;
}

/* Within a rank the main figure leads, and the largest changes follow. */
static int by_importance(const void *first, const void *second)
{
	const struct ranked_figure *a = first, *b = second;
	const double a_size = fabs(figure_percent(&a->figure)),
		     b_size = fabs(figure_percent(&b->figure));

	if (a->rank != b->rank)
		return ORDER(a->rank, b->rank);
	return a->order && b->order && a_size != b_size
		       ? ORDER(b_size, a_size)
		       : ORDER(a->order, b->order);
}

static bool is_over_limit(const struct verdict *verdict)
{
	return verdict->figures.count &&
	       verdict->figures.list->rank == RANK_OVER_LIMIT;
}

/* The worst figure, with the verdict of the whole comparison. */
static struct figure leading_figure(const struct verdict *verdict)
{
	struct figure figure = { .old = NAN, .new = NAN, .noise = NAN };

	if (verdict->figures.count)
		figure = verdict->figures.list->figure;
	if (verdict->has_gaps && figure.verdict != CHANGE_SLOWER)
		figure.verdict = CHANGE_INCONCLUSIVE;
	return figure;
}

/* What follows the figure's name in the headline. */
static void describe(char *text, size_t size, const struct verdict *verdict,
		     const struct figure *figure)
{
	const bool has_other_gaps =
		verdict->has_gaps && verdict->figures.count &&
		verdict->figures.list->rank != RANK_INCONCLUSIVE;

	snprintf(text, size,
		 verdict->figures.count
			 ? " is %s, against %s in the baseline (%+.1f%%)%s"
			 : "nothing could be compared",
		 figure_format(figure, figure->new).text,
		 figure_format(figure, figure->old).text,
		 figure_percent(figure),
		 has_other_gaps ? "; not everything could be judged" : "");
}

static void print_markdown_figures(FILE *out, const struct verdict *verdict)
{
	const size_t count = verdict->figures.count;

	if (!isnan(verdict->settings->fail_over))
		fprintf(out, "\nThe limit of %g%% %s.\n",
			verdict->settings->fail_over,
			is_over_limit(verdict) ? "is **crossed**"
			: verdict->has_gaps ? "could not be checked throughout"
					    : "is kept");
	if (count < 2)
		return;
	figure_start_table(out, "Figure");
	for (size_t i = 0; i < count && i < ROWS_MAX; i++)
		figure_print_row(out, &verdict->figures.list[i].figure);
	if (count > ROWS_MAX)
		figure_print_rest(out, count - ROWS_MAX);
}

void verdict_print(FILE *out, struct verdict *verdict)
{
	FILE *const body = verdict->markdown.body;
	char rest[160];

	array_sort(&verdict->figures, by_importance);

	const struct figure figure = leading_figure(verdict);
	const char *word = change_verdict_name(figure.verdict);

	describe(rest, sizeof rest, verdict, &figure);
	if (out)
		report(out, "%c%s: %s%s", toupper(*word), word + 1, figure.name,
		       rest);
	if (!body)
		return;
	fprintf(body, "\n**%c%s:** ", toupper(*word), word + 1);
	if (*figure.name)
		markdown_print_text(body, figure.name);
	fprintf(body, "%s\n", rest);
	print_markdown_figures(body, verdict);
}

static void write_figure(struct json *json, const char *key,
			 const struct figure *figure)
{
	json_object(json, key);
	json_string(json, "name", *figure->name ? figure->name : NULL);
	figure_write_json(json, figure);
}

void verdict_begin_json(struct json *json, const struct verdict *verdict)
{
	const struct figure figure = leading_figure(verdict);

	write_figure(json, "comparison", &figure);
	json_bool(json, "over_limit", is_over_limit(verdict));
	json_bool(json, "all_judged", !verdict->has_gaps);
	json_array(json, "figures");
	for (size_t i = 0; i < verdict->figures.count; i++) {
		write_figure(json, NULL, &verdict->figures.list[i].figure);
		json_end(json);
	}
	json_end(json);
}

int verdict_finish(struct verdict *verdict, int outcome)
{
	const struct ranked_figure *rows = verdict->figures.list;
	int status = is_over_limit(verdict) ? STATUS_OVER : 0;

	for (size_t i = 0;
	     i < verdict->figures.count && rows[i].rank == RANK_OVER_LIMIT; i++)
		fail("%s is %.1f%% over the baseline, and --fail-over is %g",
		     rows[i].figure.name, figure_percent(&rows[i].figure),
		     verdict->settings->fail_over);
	if (!status && verdict->has_gaps && verdict->settings->strict)
		status = fail(
			"--strict: not everything could be judged; see the warnings");
	if (verdict->failed)
		status = fail_memory();
	if (markdown_save(&verdict->markdown, outcome))
		status = STATUS_FAILURE;
	return outcome ? outcome : status;
}

void verdict_close(struct verdict *verdict)
{
	markdown_close(&verdict->markdown);
	free(verdict->figures.list);
}
