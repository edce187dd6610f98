#include "lib/profile/diff-report.h"

#include <ctype.h>
#include <math.h>

#include "lib/base/message.h"
#include "lib/profile/table.h"

#define HEADING "    Change       Old       New  Verdict "

enum {
	ROWS_MAX = 20,
	UNCHANGED_ROWS = 3,
};

static const char *const verdict_names[] = {
	[CHANGE_UNKNOWN] = "unknown",
	[CHANGE_SAME] = "same",
	[CHANGE_SLOWER] = "slower",
	[CHANGE_FASTER] = "faster",
};

const char *change_verdict_name(const struct change *change)
{
	return verdict_names[change->verdict];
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

static void print_whole(FILE *out, const struct diff *diff)
{
	const struct profile *old = diff->old->profile,
			     *new = diff->new->profile;
	const struct change *whole = &diff->whole;

	report(out, "%s: %s per run, against %s in the baseline (%+.1f%%)",
	       whole->verdict == CHANGE_SLOWER	 ? "Slower"
	       : whole->verdict == CHANGE_FASTER ? "Faster"
						 : "No change beyond the noise",
	       format_weight(new, whole->new).text,
	       format_weight(old, whole->old).text, 100 * change_ratio(whole));
	if (diff->noise_is_known)
		report(out,
		       "%u runs against %u; the standard error of the difference is %.1f%%",
		       new->runs, old->runs, 100 * whole->noise / whole->old);
}

static void print_change(FILE *out, const struct diff *diff,
			 const struct change *change)
{
	uint32_t function;
	const struct totals *side = side_of(diff, change, &function);
	const struct profile *p = side->profile;
	const double difference = change->new - change->old;
	char amount[sizeof(struct table_text) + 1];

	snprintf(amount, sizeof amount, "%c%s", difference < 0 ? '-' : '+',
		 format_weight(p, fabs(difference)).text);
	report(out, "%10s %9s %9s  %-7s %s", amount,
	       format_weight(p, change->old).text,
	       format_weight(p, change->new).text,
	       verdict_names[change->verdict],
	       format_function(side, function, 0).text);
}

void diff_print(FILE *out, const struct diff *diff)
{
	const struct change *list = diff->functions.list;
	const char *const own_noun = diff->new->profile->type->function_noun;
	const char *const noun = own_noun ? own_noun : "function";
	size_t changed = 0;

	while (changed < diff->functions.count &&
	       list[changed].verdict != CHANGE_SAME)
		changed++;

	const size_t rows = !changed		 ? UNCHANGED_ROWS
			    : changed < ROWS_MAX ? changed
						 : ROWS_MAX;

	print_whole(out, diff);
	report(out, "%s", "");
	if (changed)
		report(out, HEADING "%c%ss that changed, per run",
		       toupper(*noun), noun + 1);
	else
		report(out, HEADING "No %s changed; the largest differences",
		       noun);
	for (size_t i = 0; i < rows && i < diff->functions.count; i++)
		print_change(out, diff, &list[i]);
	if (changed > rows)
		report(out, "and %zu more, which the JSON lists",
		       changed - rows);
	report(out, "%s", "");
}

void diff_write_figures(struct json *json, const struct diff *diff,
			const struct change *change)
{
	const bool is_time = diff->new->profile->unit == UNIT_NANOSECONDS;
	const double scale = is_time ? 1e-9 : 1;

	json_string(json, "verdict", verdict_names[change->verdict]);
	json_number(json, is_time ? "old_s" : "old_count", scale * change->old);
	json_number(json, is_time ? "new_s" : "new_count", scale * change->new);
	json_number(json, is_time ? "standard_error_s" : "standard_error_count",
		    scale * change->noise);
	json_number(json, "change_percent", 100 * change_ratio(change));
}

void diff_write_members(struct json *json, const struct diff *diff)
{
	diff_write_figures(json, diff, &diff->whole);
	json_integer(json, "old_runs", diff->old->profile->runs);
	json_integer(json, "new_runs", diff->new->profile->runs);
	json_bool(json, "noise_known", diff->noise_is_known);
	json_array(json, "functions");
	for (size_t i = 0; i < diff->functions.count; i++) {
		const struct change *change = &diff->functions.list[i];
		uint32_t function;
		const struct totals *side = side_of(diff, change, &function);

		if (change->old == 0 && change->new == 0)
			continue;
		json_object(json, NULL);
		table_write_function(json, side, function);
		diff_write_figures(json, diff, change);
		json_end(json);
	}
	json_end(json);
}

void diff_write_json(struct json *json, const struct diff *diff)
{
	json_object(json, "comparison");
	diff_write_members(json, diff);
	json_end(json);
}

int change_check_limit(const struct change *change, const char *prefix,
		       double percent)
{
	const double growth = 100 * change_ratio(change);

	if (!(growth > percent))
		return 0;
	if (change->verdict != CHANGE_SLOWER) {
		warning("%sinconclusive: %+.1f%% is over --fail-over %g, but noise could explain it; record more runs",
			prefix, growth, percent);
		return 0;
	}
	fail("%s%.1f%% slower than the baseline, which is over --fail-over %g",
	     prefix, growth, percent);
	return STATUS_OVER;
}

int diff_check_limit(const struct diff *diff, double percent)
{
	return change_check_limit(&diff->whole, "", percent);
}
