#include "cmd/d8-perf/report/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	SELF_ROWS = 15,
	TOTAL_ROWS = 10,
	NAME_WIDTH = 100,
	PLACE_WIDTH = 36,
	/* Measured in a virtual machine; see profbox-performance(7). */
	TIMER_SAMPLE_COST_US = 16,
};

static int by_self(const void *first, const void *second)
{
	const struct function *a = first, *b = second;

	return a->self.weight != b->self.weight
		       ? ORDER(b->self.weight, a->self.weight)
	       : a->total.weight != b->total.weight
		       ? ORDER(b->total.weight, a->total.weight)
		       : ORDER(a->label, b->label);
}

static int by_total(const void *first, const void *second)
{
	const struct function *a = first, *b = second;

	return a->total.weight != b->total.weight
		       ? ORDER(b->total.weight, a->total.weight)
		       : by_self(a, b);
}

/* A copy of the functions, for you to free. */
static struct function *rank(const struct profile *profile)
{
	const size_t size = profile->functions.count * sizeof(struct function);
	struct function *list = malloc(size);

	if (list)
		sort(memcpy(list, profile->functions.list, size),
		     profile->functions.count, sizeof *list, by_self);
	return list;
}

static double percent(const struct profile *profile, struct tally tally)
{
	return 100 * profile_share(profile, tally);
}

/* A script keeps as many of its folders as fit: many are called index.js. */
static const char *shorten(const char *path, const struct function *f)
{
	const char *slash;

	if (f->kind != KIND_JAVASCRIPT)
		return path_base(path);
	while (strlen(path) > PLACE_WIDTH && (slash = strchr(path, '/')))
		path = slash + 1;
	return path;
}

static void print_row(FILE *out, const struct profile *profile,
		      const struct function *f)
{
	const char *file = profile_text(profile, f->file);
	char line[16] = "";

	if (f->file && f->line)
		snprintf(line, sizeof line, ":%u", f->line);
	if (f->unnamed || f->kind == KIND_KERNEL || f->kind == KIND_V8 ||
	    f->kind == KIND_GC)
		file = "";
	report(out, "%6.2f%% %6.2f%%  %-6s  %.*s%s%s%s",
	       percent(profile, f->self), percent(profile, f->total),
	       kind_names[f->kind].brief, NAME_WIDTH,
	       profile_text(profile, f->name), *file ? "  " : "",
	       shorten(file, f), line);
}

static void print_heading(FILE *out, const char *title)
{
	report(out, "%s", "");
	report(out, "%7s %7s  %-6s  %s", "Self", "Total", "Kind", title);
}

static bool is_own_script(const struct profile *profile,
			  const struct function *f)
{
	return f->kind == KIND_JAVASCRIPT &&
	       !starts_with(profile_text(profile, f->file), "node:");
}

/* Else the top would be node's way to the program, the same every time. */
static void print_totals(FILE *out, const struct profile *profile,
			 const struct function *list)
{
	const struct function *const end = list + profile->functions.count;
	bool has_script = false;
	int rows = 0;

	for (const struct function *f = list; f < end; f++)
		has_script |= is_own_script(profile, f);
	print_heading(out, has_script ? "The program's JavaScript, by total"
				      : "Functions, by total");
	for (; list < end && list->total.samples && rows < TOTAL_ROWS; list++) {
		if (!has_script || is_own_script(profile, list)) {
			print_row(out, profile, list);
			rows++;
		}
	}
}

/* The share of the program's time that sampling took; NAN if unknown. */
static double estimate_cost(const struct profile *profile)
{
	return profile->in_nanoseconds
		       ? profile->rate_hz * TIMER_SAMPLE_COST_US / 1e6
		       : NAN;
}

static void print_rate(FILE *out, const struct profile *profile)
{
	if (profile->in_nanoseconds)
		report(out,
		       "Sampled at %.0f Hz, which takes an estimated %.1f%% of the program's time",
		       profile->rate_hz, 100 * estimate_cost(profile));
	else if (!isnan(profile->rate_hz))
		report(out, "Sampled at %.0f Hz", profile->rate_hz);
}

static void print_overview(FILE *out, const struct profile *profile,
			   const struct perf_summary *summary)
{
	char text[256] = "", *end = text;

	if (profile->in_nanoseconds)
		end += sprintf(end, ", for %.2f s",
			       (double)profile->all.weight / 1e9);
	if (summary->late_ticks)
		sprintf(end, " (%" PRIu64 " timer %s late and %s counted in)",
			summary->late_ticks,
			summary->late_ticks == 1 ? "tick was" : "ticks were",
			summary->late_ticks == 1 ? "is" : "are");
	end = text;
	report(out, "%" PRIu64 " samples of %s%s", profile->all.samples,
	       profile->event, text);
	print_rate(out, profile);
	report(out,
	       "%" PRIu64
	       " lost, %.1f%% with the stack cut at %u frames, %.1f%% unnamed",
	       summary->lost, percent(profile, profile->cut),
	       profile->stack_limit, percent(profile, profile->unnamed));
	for (int kind = 0; kind < KINDS; kind++) {
		if (kind == KIND_KERNEL && profile->lacks_kernel)
			end = stpcpy(end, ", kernel not sampled");
		else if (kind != KIND_UNKNOWN || profile->kinds[kind].samples)
			end += sprintf(end, "%s%s %.1f%%", kind ? ", " : "",
				       kind_names[kind].full,
				       percent(profile, profile->kinds[kind]));
	}
	report(out, "%s", text);
}

int tables_print(FILE *out, const struct profile *profile,
		 const struct perf_summary *summary)
{
	const size_t count = profile->functions.count;
	struct function *list = rank(profile);

	if (!list)
		return fail_memory();
	print_overview(out, profile, summary);
	print_heading(out, "Functions, by self");
	for (size_t i = 0; i < count && i < SELF_ROWS && list[i].self.samples;
	     i++)
		print_row(out, profile, &list[i]);
	sort(list, count, sizeof *list, by_total);
	print_totals(out, profile, list);
	report(out, "%s", "");
	free(list);
	return 0;
}

static void write_tally(struct json *json, const char *key,
			const struct profile *profile, struct tally tally)
{
	json_object(json, key);
	json_integer(json, "samples", (int64_t)tally.samples);
	json_number(json, "share", profile_share(profile, tally));
	json_number(json, "time_s",
		    profile->in_nanoseconds ? (double)tally.weight / 1e9 : NAN);
	json_end(json);
}

static void write_function(struct json *json, const struct profile *profile,
			   const struct function *f)
{
	json_object(json, NULL);
	json_string(json, "name", profile_text(profile, f->name));
	json_string(json, "label", profile_text(profile, f->label));
	json_string(json, "kind", kind_names[f->kind].key);
	json_string(json, "file",
		    f->file ? profile_text(profile, f->file) : NULL);
	json_number(json, "line", f->line ? (double)f->line : NAN);
	json_number(json, "column", f->column ? (double)f->column : NAN);
	write_tally(json, "self", profile, f->self);
	write_tally(json, "total", profile, f->total);
	json_end(json);
}

int tables_write_json(struct json *json, const struct profile *profile)
{
	struct function *list = rank(profile);

	if (!list)
		return fail_memory();
	json_object(json, "report");
	json_string(json, "event", profile->event);
	json_number(json, "rate_hz", profile->rate_hz);
	json_number(json, "estimated_cost_share", estimate_cost(profile));
	json_bool(json, "kernel_sampled", !profile->lacks_kernel);
	json_integer(json, "stack_limit", profile->stack_limit);
	write_tally(json, "all", profile, profile->all);
	write_tally(json, "cut_stacks", profile, profile->cut);
	write_tally(json, "unnamed", profile, profile->unnamed);
	json_object(json, "kinds");
	for (int kind = 0; kind < KINDS; kind++)
		write_tally(json, kind_names[kind].key, profile,
			    profile->kinds[kind]);
	json_end(json);
	json_array(json, "functions");
	for (size_t i = 0; i < profile->functions.count; i++)
		if (list[i].total.samples)
			write_function(json, profile, &list[i]);
	json_end(json);
	json_end(json);
	free(list);
	return 0;
}
