/* Zone and frame statistics, collected in one pass. Times are nanoseconds. */
#ifndef TRACY_STATS_H
#define TRACY_STATS_H

#include "cmd/tracy-capture-run/read/decoder.h"

/* The zones of one site. The times cover only the zones that ended. */
struct zone_stats {
	uint32_t site;
	uint64_t count, unfinished;
	uint64_t total, self, longest;
};

struct track_stats {
	uint64_t count; /* of zones or frames */

	/*
	 * The rest is for frames. Past about a million frames, lengths holds a
	 * sample: about one frame in 2 to the power of halvings.
	 */
	uint64_t total, longest;
	ARRAY(uint64_t) lengths; /* sorted once collected */
	unsigned halvings;
};

/* A zone that was still open when the recording ended. */
struct unfinished_zone {
	uint32_t track, site;
	uint64_t open_for;
};

struct tracy_stats {
	struct decoder *decoder;
	ARRAY(struct zone_stats) zones; /* sorted by total once collected */
	/* Indexed like the decoder's tracks. */
	ARRAY(struct track_stats) tracks;
	/* Grouped by track, innermost first. */
	ARRAY(struct unfinished_zone) unfinished;
	uint64_t zone_count;
};

/* Call tracy_stats_free() even if collecting fails. */
int tracy_stats_collect(struct tracy_stats *stats, struct recording *recording);
void tracy_stats_free(struct tracy_stats *stats);

/* The length that this percentage of the frames do not exceed. */
uint64_t frame_percentile(const struct track_stats *frames, unsigned percent);

#endif
