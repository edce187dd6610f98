/*
 * The measurements of one workload under one alias. A round is a loop or, when
 * the loops are merged, a frame; its k-th pair is a measurement of event k.
 */
#ifndef UTRACE_SERIES_H
#define UTRACE_SERIES_H

#include "cmd/utrace-gather/compare/reader.h"

/* Where an event is in the first round that has the usual number of them. */
struct sighting {
	uint32_t frame;
	struct extent rows[2];
};

/* A zeroed one is empty. */
struct side {
	size_t events, rounds; /* only rounds with the usual number count */
	size_t odd_rounds;
	size_t zero_rounds; /* of those that count: all their times are 0 */
	struct flaws flaws;
	struct blemish {
		uint32_t loop;
		uint64_t line;
		const char *cause;
	} first_unusable;
	ARRAY(double) lengths; /* round after round; some may be NaN */
	ARRAY(struct sighting) sightings;
	const struct shelved *file; /* that those are in */
};

int side_read(struct side *side, struct source *source, struct loops loops);
void side_warn(const struct side *side, const struct source *source);
void side_free(struct side *side);

/* Copy an event's measurements, as many as there are rounds at most. */
size_t side_measurements(const struct side *side, size_t event, double *out);

/*
 * Add an event's measurements to the totals of their rounds. The event's mean
 * stands in where it has none, so that such a round does not look faster.
 */
void side_add_event(const struct side *side, size_t event, double mean,
		    double *totals);

/* As source_params(). */
const struct params *side_params(const struct side *side, size_t event,
				 struct source *source, int slot);

void side_write_json(struct json *json, const char *key,
		     const struct side *side);

#endif
