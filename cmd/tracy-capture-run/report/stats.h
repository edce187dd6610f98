/* The statistics of one recording's range. Times are nanoseconds. */
#ifndef TRACY_STATS_H
#define TRACY_STATS_H

#include "cmd/tracy-capture-run/report/lock-stats.h"
#include "cmd/tracy-capture-run/report/log.h"
#include "cmd/tracy-capture-run/report/memory.h"
#include "cmd/tracy-capture-run/report/zone-profile.h"

/* The zones of one site. The times cover only the zones that ended. */
struct zone_stats {
	uint32_t site;
	uint32_t track; /* for GPU zones only */
	uint64_t count, unfinished;
	uint64_t total, self, longest;
	uint64_t empty;	   /* so many lasted no time */
	uint64_t shortest; /* of the others; 0 if there are none */
	double squares;	   /* the sum of the squared lengths */
};

struct track_stats {
	uint64_t zones;
	struct frame_stats *frames; /* NULL unless the track has frames */
};

/* A zone that was still open when the recording ended. */
struct unfinished_zone {
	uint32_t track, site;
	uint64_t open_for;
};

struct tracy_stats {
	struct decoder *decoder;
	ARRAY(struct zone_stats) zones;	   /* sorted by total once collected */
	ROWS(struct zone_stats) gpu_zones; /* likewise */
	/* Indexed like the decoder's tracks. */
	ARRAY(struct track_stats) tracks;
	/* Grouped by track, innermost first. */
	ARRAY(struct unfinished_zone) unfinished;
	uint64_t zone_count;
	struct slow_frames slow;
	struct lock_stats locks;
	struct memory_stats memory;
	struct program_log log;
};

/*
 * Read the recording, and add it to the profile unless that is NULL. Call
 * tracy_stats_free() even if this fails.
 */
int tracy_stats_collect(struct tracy_stats *stats, struct recording *recording,
			struct zone_profile *profile);
void tracy_stats_free(struct tracy_stats *stats);

#endif
