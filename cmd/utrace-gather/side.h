/*
 * The measurements of one workload under one alias. A round is a loop or, when
 * the loops are merged, a frame; its k-th pair is a measurement of event k.
 */
#ifndef UTRACE_SIDE_H
#define UTRACE_SIDE_H

#include "cmd/utrace-gather/pairs.h"
#include "cmd/utrace-gather/params.h"
#include "cmd/utrace-gather/shelf.h"
#include "lib/supervisor.h"

/* Where an event is in the first round that has the usual number of them. */
struct sighting {
	uint32_t frame;
	struct extent rows[2];
};

/* A zeroed one is empty. */
struct side {
	size_t events, rounds; /* only rounds with the usual number count */
	size_t odd_rounds;
	struct flaws flaws;
	ARRAY(double) lengths; /* round after round; some may be NaN */
	ARRAY(struct sighting) sightings;
	const struct shelved *file; /* that those are in */
};

/* What compare and details both work with. */
struct source {
	struct supervisor sv;
	struct shelf shelf;
	struct pairing pairing;

	/* For side_params(). */
	struct opened {
		const struct shelved *file;
		int fd;
		struct params params;
	} opened[2];
};

int side_read(struct side *side, struct source *source, struct loops loops);
void side_warn(const struct side *side, const struct source *source);
void side_free(struct side *side);

/* Copy an event's measurements, as many as there are rounds at most. */
size_t side_measurements(const struct side *side, size_t event, double *out);

/* They last until the next for that slot, 0 or 1. NULL once it has said why. */
const struct params *side_params(const struct side *side, size_t event,
				 struct source *source, int slot);

/* After the reading: say what events there are, if ours were not among them. */
int source_check_events(struct source *source, const char *workload,
			const char *alias);

/* What to say that a workload has, if it has no event. */
const char *source_explain_no_events(const struct source *source);

void source_close(struct source *source);

#endif
