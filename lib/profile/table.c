#include "lib/profile/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

#define NPM_FOLDER "/node_modules/"

enum {
	OWN_ROWS = 15,
	NAME_WIDTH = 100,
	PATH_WIDTH = 36,
};

static bool is_own(const struct profile *profile, uint32_t function)
{
	return profile->type->kinds[profile->functions.list[function].kind]
		.is_own;
}

/*
 * A source file keeps as many folders as fit, since many are called index.js.
 * A file of an npm package starts with that package's name.
 */
static const char *shorten_path(const struct profile *profile,
				uint32_t function)
{
	const char *path =
		profile_string(profile, profile->functions.list[function].file);
	const char *slash, *package = NULL;

	if (!is_own(profile, function) &&
	    !profile->functions.list[function].line)
		return path_base(path);
	for (const char *at = path; (at = strstr(at, NPM_FOLDER)); at++)
		package = at + strlen(NPM_FOLDER);
	if (package)
		path = package;
	while (strlen(path) > (package ? NAME_WIDTH : PATH_WIDTH) &&
	       (slash = strchr(path, '/')))
		path = slash + 1;
	return path;
}

struct table_text format_function(const struct totals *totals,
				  uint32_t function, uint32_t line)
{
	const struct profile *profile = totals->profile;
	const struct profile_function *f = &profile->functions.list[function];
	struct table_text out;
	char position[24] = "";

	if (!line)
		line = f->line;
	if (f->file && line)
		snprintf(position, sizeof position,
			 line == f->line &&
					 totals->functions[function].shares_line
				 ? ":%u:%u"
				 : ":%u",
			 line, f->column);
	snprintf(out.text, sizeof out.text, "%.*s%s%.*s%s", NAME_WIDTH,
		 profile_string(profile, f->name), f->file ? "  " : "",
		 NAME_WIDTH, shorten_path(profile, function), position);
	return out;
}

static void print_own_function(FILE *out, const struct totals *totals,
			       uint32_t function)
{
	const struct function_totals *sums = &totals->functions[function];
	const struct line_totals *hottest =
		sums->line_count ? &totals->lines.list[sums->first_line] : NULL;
	char share[16] = "-";

	if (hottest)
		snprintf(share, sizeof share, "%.2f%%",
			 100 * totals_share(totals, hottest->charged));
	report(out, "%6.2f%% %7s  %s",
	       100 * totals_share(totals, sums->charged), share,
	       format_function(totals, function, hottest ? hottest->line : 0)
		       .text);
}

int table_print_own_functions(FILE *out, const struct totals *totals)
{
	uint32_t *order = totals_rank(totals, BY_CHARGED);
	int rows = 0;

	if (!order)
		return STATUS_FAILURE;
	for (const uint32_t *f = order; *f && rows < OWN_ROWS; f++) {
		if (!is_own(totals->profile, *f) ||
		    !totals->functions[*f].charged.samples)
			continue;
		if (!rows++) {
			report(out,
			       "%7s %7s  %s with the native code that it calls, and its hottest line",
			       "Share", "On line",
			       totals->profile->type->own_language);
		}
		print_own_function(out, totals, *f);
	}
	if (rows)
		report(out, "%s", "");
	free(order);
	return 0;
}

void table_write_tally(struct json *json, const char *key,
		       const struct totals *totals, struct tally tally)
{
	json_object(json, key);
	json_integer(json, "samples", (int64_t)tally.samples);
	json_number(json, "share", totals_share(totals, tally));
	json_number(json, "time_s",
		    totals->profile->unit == UNIT_NANOSECONDS
			    ? (double)tally.weight / 1e9
			    : NAN);
	json_end(json);
}

void table_write_function(struct json *json, const struct totals *totals,
			  uint32_t function)
{
	const struct profile *profile = totals->profile;
	const struct profile_function *f = &profile->functions.list[function];

	json_string(json, "name", profile_string(profile, f->name));
	json_string(json, "label", totals_label(totals, function));
	json_string(json, "kind", profile->type->kinds[f->kind].key);
	json_string(json, "file",
		    f->file ? profile_string(profile, f->file) : NULL);
	json_number(json, "line", f->line ? (double)f->line : NAN);
	json_number(json, "column", f->column ? (double)f->column : NAN);
}

static void write_lines(struct json *json, const struct totals *totals,
			const struct function_totals *sums)
{
	json_array(json, "lines");
	for (uint32_t i = 0; i < sums->line_count; i++) {
		const struct line_totals *line =
			&totals->lines.list[sums->first_line + i];

		json_object(json, NULL);
		json_integer(json, "line", line->line);
		json_integer(json, "samples", (int64_t)line->charged.samples);
		json_number(json, "share", totals_share(totals, line->charged));
		json_end(json);
	}
	json_end(json);
}

int table_write_functions(struct json *json, const struct totals *totals)
{
	uint32_t *order = totals_rank(totals, BY_SELF);

	if (!order)
		return STATUS_FAILURE;
	json_array(json, "functions");
	for (const uint32_t *f = order; *f; f++) {
		const struct function_totals *sums = &totals->functions[*f];

		json_object(json, NULL);
		table_write_function(json, totals, *f);
		table_write_tally(json, "self", totals, sums->self);
		table_write_tally(json, "total", totals, sums->total);
		table_write_tally(json, "charged", totals, sums->charged);
		write_lines(json, totals, sums);
		json_end(json);
	}
	json_end(json);
	free(order);
	return 0;
}
