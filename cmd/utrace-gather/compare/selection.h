/* What compare and details share: their options, and the choice of events. */
#ifndef UTRACE_SELECTION_H
#define UTRACE_SELECTION_H

#include "cmd/utrace-gather/compare/filter/filter.h"
#include "cmd/utrace-gather/compare/series.h"
#include "lib/base/options.h"
#include "lib/format/json.h"

struct compare_settings {
	const char *results, *aliases[2], *start, *end, *merged, *filter;
	const char *json, *csv, *html, *trace_name;
	double fail_over; /* a percentage, or below 0 */
	bool all, strict, quiet;
};

struct selection {
	struct compare_settings settings;
	struct source source;
	struct json json;
	char partner[CSV_START_MAX];

	/* Of the filter. */
	uint64_t tried, undecided;
	struct verdict first_problem;
	struct names keys; /* of the first event that it could not decide */
};

/* As options_parse(), and there may be no operand. */
int selection_parse(struct selection *s, const struct usage *usage,
		    const char **argv);

/* Check the options, and look at the results. Close it either way. */
int selection_open(struct selection *s);
void selection_close(struct selection *s);

/* Whether the filter passes the event on any of the sides. -1 on a failure. */
int selection_passes(struct selection *s, const struct side *sides, int count,
		     size_t event);

/* At the end: tell of the undecided events, or that none passed. */
int selection_check(struct selection *s, size_t passed);

/* The members that both commands have. */
void selection_write_json(const struct selection *s, struct json *json);

#endif
