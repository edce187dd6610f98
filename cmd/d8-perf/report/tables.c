#include "cmd/d8-perf/report/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/message.h"
#include "lib/base/text.h"
#include "lib/profile/table.h"
#include "lib/profile/threads.h"

enum {
	SELF_ROWS = 15,
	TOTAL_ROWS = 10,
	NAME_WIDTH = 100,
	/* Measured in a virtual machine; see profbox-performance(7). */
	TIMER_SAMPLE_COST_US = 16,
};

static double percent(const struct totals *totals, struct tally tally)
{
	return 100 * totals_share(totals, tally);
}

struct shortfalls {
	struct tally cut, unnamed;
};

static struct shortfalls sum_shortfalls(const struct totals *totals)
{
	const struct profile *profile = totals->profile;
	struct shortfalls sums = { 0 };

	for (uint32_t i = 0; i < totals->function_count; i++) {
		if (!function_is_unnamed(profile, i))
			continue;
		tally_add(&sums.unnamed, totals->functions[i].self);
		if (!strcmp(profile_string(profile,
					   profile->functions.list[i].name),
			    CUT_FUNCTION))
			sums.cut = totals->functions[i].total;
	}
	return sums;
}

/* The share of the program's time that sampling took; NaN if it is unknown. */
static double estimate_cost(const struct analysis *analysis)
{
	return analysis->format == FORMAT_PERF_DATA &&
			       analysis->profile.unit == UNIT_NANOSECONDS
		       ? analysis->rate_hz * TIMER_SAMPLE_COST_US / 1e6
		       : NAN;
}

static void describe_count(struct strvec *lines,
			   const struct analysis *analysis,
			   const struct totals *totals)
{
	const struct profile *profile = &analysis->profile;
	char time[48] = "", runs[24] = "", late[80] = "";

	if (profile->unit == UNIT_NANOSECONDS)
		snprintf(time, sizeof time, ", for %.2f s",
			 (double)totals->all.weight / 1e9);
	if (profile->runs > 1)
		snprintf(runs, sizeof runs, " in %u runs", profile->runs);
	if (analysis->counts.late_ticks)
		snprintf(late, sizeof late,
			 " (%" PRIu64
			 " timer ticks were late and are counted in)",
			 analysis->counts.late_ticks);
	strvec_add(lines, "%" PRIu64 " samples of %s%s%s%s",
		   totals->all.samples, profile_string(profile, profile->label),
		   time, runs, late);
}

static void describe_kinds(struct strvec *lines,
			   const struct analysis *analysis,
			   const struct totals *totals)
{
	char text[256], *end = text;

	for (int kind = 0; kind < KINDS; kind++) {
		if (kind == KIND_KERNEL && analysis->lacks_kernel)
			end = stpcpy(end, ", kernel not sampled");
		else if (kind != KIND_UNKNOWN || totals->kinds[kind].samples)
			end += sprintf(
				end, "%s%s %.1f%%", kind ? ", " : "",
				analysis->profile.type->kinds[kind].label,
				percent(totals, totals->kinds[kind]));
	}
	strvec_add(lines, "%s", text);
}

void tables_describe_sampling(struct strvec *lines,
			      const struct analysis *analysis,
			      const struct totals *totals)
{
	const struct shortfalls shortfalls = sum_shortfalls(totals);

	describe_count(lines, analysis, totals);
	if (!isnan(estimate_cost(analysis)))
		strvec_add(
			lines,
			"Sampled at %.0f Hz, which takes an estimated %.1f%% of the program's time",
			analysis->rate_hz, 100 * estimate_cost(analysis));
	else if (!isnan(analysis->rate_hz))
		strvec_add(lines, "Sampled at %.0f Hz", analysis->rate_hz);
	if (analysis->stack_limit)
		strvec_add(
			lines,
			"%" PRIu64
			" lost, %.1f%% with the stack cut at %u frames, %.1f%% unnamed",
			analysis->counts.lost, percent(totals, shortfalls.cut),
			analysis->stack_limit,
			percent(totals, shortfalls.unnamed));
	if (analysis->format != FORMAT_FOLDED)
		describe_kinds(lines, analysis, totals);
}

static enum kind kind_of(const struct profile *profile, uint32_t function)
{
	return profile->type == &folded_profile_type
		       ? KIND_UNKNOWN
		       : profile->functions.list[function].kind;
}

static void print_row(FILE *out, const struct totals *totals, uint32_t function)
{
	static const char *const kind_names[KINDS] = {
		"JS", "V8", "GC", "native", "kernel", "?"
	};
	const struct profile *profile = totals->profile;
	const enum kind kind = kind_of(profile, function);
	const bool shows_file = kind != KIND_V8 && kind != KIND_GC &&
				kind != KIND_KERNEL &&
				!function_is_unnamed(profile, function);
	const struct table_text with_file =
		format_function(totals, function, 0);

	report(out, "%6.2f%% %6.2f%%  %-6s  %.*s",
	       percent(totals, totals->functions[function].self),
	       percent(totals, totals->functions[function].total),
	       kind_names[kind],
	       shows_file ? (int)sizeof with_file : NAME_WIDTH,
	       shows_file ? with_file.text
			  : profile_string(
				    profile,
				    profile->functions.list[function].name));
}

static void print_heading(FILE *out, const char *title)
{
	report(out, "%s", "");
	report(out, "%7s %7s  %-6s  %s", "Self", "Total", "Kind", title);
}

static int print_by_self(FILE *out, const struct totals *totals)
{
	uint32_t *order = totals_rank(totals, BY_SELF);

	if (!order)
		return STATUS_FAILURE;
	print_heading(out, "Functions, by self");
	for (size_t i = 0; i < SELF_ROWS && order[i] &&
			   totals->functions[order[i]].self.samples;
	     i++)
		print_row(out, totals, order[i]);
	free(order);
	return 0;
}

static bool is_own_script(const struct profile *profile, uint32_t function)
{
	return kind_of(profile, function) == KIND_JAVASCRIPT &&
	       !file_is_runtime(profile_string(
		       profile, profile->functions.list[function].file));
}

/* Only the program's scripts are listed, or node's start-up would fill the top.
 */
static int print_by_total(FILE *out, const struct totals *totals)
{
	uint32_t *order = totals_rank(totals, BY_TOTAL);
	bool has_script = false;
	int rows = 0;

	if (!order)
		return STATUS_FAILURE;
	for (const uint32_t *f = order; *f; f++)
		has_script |= is_own_script(totals->profile, *f);
	print_heading(out, has_script ? "The program's JavaScript, by total"
				      : "Functions, by total");
	for (const uint32_t *f = order; *f && rows < TOTAL_ROWS; f++)
		if (!has_script || is_own_script(totals->profile, *f)) {
			print_row(out, totals, *f);
			rows++;
		}
	report(out, "%s", "");
	free(order);
	return 0;
}

int tables_print(FILE *out, const struct analysis *analysis,
		 const struct totals *totals, const stretch_list *blocked)
{
	struct strvec lines = { 0 };

	if ((analysis->format == FORMAT_PERF_DATA ||
	     analysis->format == FORMAT_TICKS) &&
	    threads_print(out, totals))
		return STATUS_FAILURE;
	if (table_print_own_functions(out, totals))
		return STATUS_FAILURE;
	blocked_print(out, blocked, totals);
	tables_describe_sampling(&lines, analysis, totals);
	for (size_t i = 0; i < lines.count; i++)
		report(out, "%s", lines.list[i]);

	const int status = strvec_check(&lines) || print_by_self(out, totals) ||
			   print_by_total(out, totals);

	strvec_free(&lines);
	return status;
}

int tables_write_json(struct json *json, const struct analysis *analysis,
		      const struct totals *totals, const stretch_list *blocked)
{
	const struct profile *profile = &analysis->profile;
	const struct shortfalls shortfalls = sum_shortfalls(totals);

	json_object(json, "report");
	json_string(json, "event", profile_string(profile, profile->label));
	json_integer(json, "runs", profile->runs);
	json_number(json, "rate_hz", analysis->rate_hz);
	json_number(json, "estimated_cost_share", estimate_cost(analysis));
	json_bool(json, "kernel_sampled",
		  analysis->format == FORMAT_PERF_DATA &&
			  !analysis->lacks_kernel);
	json_number(json, "stack_limit",
		    analysis->stack_limit ? (double)analysis->stack_limit
					  : NAN);
	table_write_tally(json, "all", totals, totals->all);
	table_write_tally(json, "cut_stacks", totals, shortfalls.cut);
	table_write_tally(json, "unnamed", totals, shortfalls.unnamed);
	json_object(json, "kinds");
	for (size_t kind = 0; kind < profile->type->kind_count; kind++)
		table_write_tally(json, profile->type->kinds[kind].key, totals,
				  totals->kinds[kind]);
	json_end(json);
	threads_write_json(json, totals);
	blocked_write_json(json, blocked, totals);

	const int status = table_write_functions(json, totals);

	json_end(json);
	return status;
}
