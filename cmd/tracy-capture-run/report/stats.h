/* The figures of a recording, gathered in one pass. Times are nanoseconds. */
#ifndef TRACY_STATS_H
#define TRACY_STATS_H

#include "cmd/tracy-capture-run/read/decoder.h"

/* Of the zones of one site. Only those that ended have times. */
struct zone_stats {
	uint32_t site;
	uint64_t count, unfinished;
	uint64_t total, self, longest;
};

struct track_stats {
	uint64_t count; /* of zones or frames */

	/* Of frames. Past a million, only every so many are kept. */
	uint64_t total, longest;
	ARRAY(uint64_t) lengths; /* in order, at the end */
	unsigned halvings;
};

/* A zone that was still open when the recording ended. */
struct unfinished_zone {
	uint32_t track, site;
	uint64_t open_for;
};

struct tracy_stats {
	struct decoder *decoder;
	ARRAY(struct zone_stats) zones;	  /* by total, at the end */
	ARRAY(struct track_stats) tracks; /* as in the story */
	ARRAY(struct unfinished_zone)
	unfinished; /* by track, innermost first */
	uint64_t zone_count;
};

/* Free them either way. */
int tracy_stats_collect(struct tracy_stats *stats, struct recording *recording);
void tracy_stats_free(struct tracy_stats *stats);

/* The length that this percentage of the frames do not exceed. */
uint64_t frame_percentile(const struct track_stats *frames, unsigned percent);

#endif
