/* The figures of a recording, gathered in one pass. Times are nanoseconds. */
#ifndef TRACY_STATS_H
#define TRACY_STATS_H

#include "cmd/tracy-capture-run/read/decoder.h"

/* Of the zones of one site. Only those that ended have times. */
struct zone_figures {
	uint32_t site;
	uint64_t count, unfinished;
	uint64_t total, self, longest;
};

struct track_figures {
	uint64_t count; /* of zones or frames */

	/* Of frames. Past a million, only every so many are kept. */
	uint64_t total, longest;
	ARRAY(uint64_t) lengths; /* in order, at the end */
	unsigned thinnings;
};

/* A zone that was still open when the recording ended. */
struct unfinished_zone {
	uint32_t track, site;
	uint64_t open_for;
};

struct figures {
	struct story *story;
	ARRAY(struct zone_figures) zones;   /* by total, at the end */
	ARRAY(struct track_figures) tracks; /* as in the story */
	ARRAY(struct unfinished_zone)
	unfinished; /* by track, innermost first */
	uint64_t zone_count;
};

/* Free them either way. */
int figures_gather(struct figures *figures, struct recording *recording);
void figures_free(struct figures *figures);

/* The length that this percentage of the frames do not exceed. */
uint64_t figures_percentile(const struct track_figures *frames,
			    unsigned percent);

#endif
