/*
 * A series is the measurements of one workload with one build of the driver, in
 * rounds. A round is one run of the workload (a loop), or a frame with
 * --loops-merged. In each round, the kth pair of a start row and an end row
 * measures event k. Rounds with an unusual number of pairs are dropped.
 */
#ifndef UTRACE_SERIES_H
#define UTRACE_SERIES_H

#include "cmd/utrace-gather/compare/reader.h"

/* Where an event is in the first round that was kept. */
struct event_location {
	uint32_t frame;
	struct extent rows[2];
};

/* A zeroed series is empty. */
struct series {
	size_t events, rounds; /* events per round, and rounds kept */
	size_t dropped_rounds;
	size_t zero_rounds; /* kept rounds in which every time is 0 */
	struct defects defects;
	struct bad_line {
		uint32_t loop;
		uint64_t line;
		const char *cause;
	} first_unusable;
	ARRAY(double) durations; /* round after round; some may be NaN */
	ARRAY(struct event_location) locations;
	const struct csv_file *file; /* the file of the locations */
};

int series_read(struct series *series, struct reader *reader,
		struct loops loops);
/* Warn of all that had to be left out of the series. */
void series_warn(const struct series *series, const struct reader *reader);
void series_free(struct series *series);

/*
 * Copy an event's measurements and count them. out needs room for one per
 * round.
 */
size_t series_measurements(const struct series *series, size_t event,
			   double *out);

/*
 * Add an event's measurements to the totals of their rounds. A missing
 * measurement counts as the mean, so that its round does not look faster.
 */
void series_add_event(const struct series *series, size_t event, double mean,
		      double *totals);

/* Load an event's parameters with reader_params(). */
const struct params *series_params(const struct series *series, size_t event,
				   struct reader *reader, int slot);

void series_write_json(struct json *json, const char *key,
		       const struct series *series);

#endif
