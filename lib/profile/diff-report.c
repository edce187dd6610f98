#include "lib/profile/diff-report.h"

#include <ctype.h>
#include <math.h>

#include "lib/base/message.h"
#include "lib/profile/table.h"

enum {
	ROWS_MAX = 20,
	UNCHANGED_ROWS = 3,
};

struct figure diff_figure(const struct diff *diff, const struct change *change)
{
	return (struct figure){ diff->new->profile->unit, change->verdict,
				change->old, change->new, change->noise };
}

void diff_add_whole(struct verdict *verdict, const struct diff *diff,
		    const char *measure)
{
	verdict_add(verdict, diff_figure(diff, &diff->whole), "%s per run",
		    measure);
}

/* A function is named as the new profile has it, unless it is gone. */
static const struct totals *side_of(const struct diff *diff,
				    const struct change *change,
				    uint32_t *function)
{
	*function = change->new_function ? change->new_function
					 : change->old_function;
	return change->new_function ? diff->new : diff->old;
}

static void print_noise(FILE *out, const struct diff *diff)
{
	if (diff->noise_is_known)
		report(out,
		       "%u runs against %u; the standard error of the difference is %.1f%%",
		       diff->new->profile->runs, diff->old->profile->runs,
		       100 * diff->whole.noise / diff->whole.old);
}

static void print_change(FILE *out, FILE *markdown, const struct diff *diff,
			 const struct change *change)
{
	uint32_t function;
	const struct totals *side = side_of(diff, change, &function);
	const double difference = change->new - change->old;
	struct figure figure = diff_figure(diff, change);
	char amount[sizeof(struct stamp) + 1];

	snprintf(figure.name, sizeof figure.name, "%s",
		 format_function(side, function, 0).text);
	snprintf(amount, sizeof amount, "%c%s", difference < 0 ? '-' : '+',
		 figure_format(&figure, fabs(difference)).text);
	report(out, "%10s %9s %9s  %-7s %s", amount,
	       figure_format(&figure, change->old).text,
	       figure_format(&figure, change->new).text,
	       change_verdict_name(change->verdict), figure.name);
	if (markdown)
		figure_print_row(markdown, &figure);
}

void diff_print(FILE *out, const struct diff *diff, struct verdict *verdict)
{
	FILE *const markdown = verdict->markdown.body;
	const struct change *list = diff->functions.list;
	const char *const own_noun = diff->new->profile->type->function_noun;
	const char *const noun = own_noun ? own_noun : "function";
	size_t changed = 0;
	char title[80];

	while (changed < diff->functions.count &&
	       list[changed].verdict != CHANGE_SAME)
		changed++;

	const size_t rows = !changed		 ? UNCHANGED_ROWS
			    : changed < ROWS_MAX ? changed
						 : ROWS_MAX;

	snprintf(
		title, sizeof title,
		changed ? "%ss that changed, per run"
			: "no %s changed beyond its noise; the largest differences",
		noun);
	*title = (char)toupper(*title);
	verdict_print(out, verdict);
	print_noise(out, diff);
	report(out, "%s", "");
	report(out, "    Change       Old       New  Verdict %s", title);
	if (markdown && diff->noise_is_known) {
		putc('\n', markdown);
		print_noise(markdown, diff);
	}
	if (markdown)
		figure_start_table(markdown, title);
	for (size_t i = 0; i < rows && i < diff->functions.count; i++)
		print_change(out, markdown, diff, &list[i]);
	if (changed > rows)
		report(out, "and %zu more, which the JSON lists",
		       changed - rows);
	if (changed > rows && markdown)
		figure_print_rest(markdown, changed - rows);
	report(out, "%s", "");
}

void diff_begin_json(struct json *json, const struct diff *diff,
		     const struct verdict *verdict)
{
	verdict_begin_json(json, verdict);
	json_integer(json, "old_runs", diff->old->profile->runs);
	json_integer(json, "new_runs", diff->new->profile->runs);
	json_bool(json, "noise_known", diff->noise_is_known);
	json_array(json, "functions");
	for (size_t i = 0; i < diff->functions.count; i++) {
		const struct change *change = &diff->functions.list[i];
		uint32_t function;
		const struct totals *side = side_of(diff, change, &function);
		const struct figure figure = diff_figure(diff, change);

		if (change->old == 0 && change->new == 0)
			continue;
		json_object(json, NULL);
		table_write_function(json, side, function);
		figure_write_json(json, &figure);
		json_end(json);
	}
	json_end(json);
}
