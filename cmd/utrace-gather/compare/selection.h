/*
 * Applies --filter to events, and reports the events that it could not be
 * evaluated for.
 */
#ifndef UTRACE_SELECTION_H
#define UTRACE_SELECTION_H

#include "cmd/utrace-gather/compare/filter/filter.h"
#include "cmd/utrace-gather/compare/series.h"

struct selection {
	const char *filter; /* NULL selects every event */
	uint64_t tried;
	uint64_t undecided; /* events for which the filter failed */
	struct filter_result first_problem;
	struct names keys; /* the parameters of the first undecided event */
};

/* Check the filter's syntax. Call selection_close() after a failure too. */
int selection_open(struct selection *s, const char *filter);
void selection_close(struct selection *s);

/*
 * Returns 1 if the filter passes the event in any of count series, 0 if it does
 * not, and -1 after a failure.
 */
int selection_passes(struct selection *s, struct reader *reader,
		     const struct series *series, int count, size_t event);

/* After the last event: warn of undecided events, and fail if none passed. */
int selection_check(struct selection *s, size_t passed);

/* Write the JSON members that say which events were read and selected. */
void selection_write_json(struct json *json, const struct selection *s,
			  const struct reader *reader);

#endif
