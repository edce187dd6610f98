/*
 * GPU zones. The client names a query at each end of a zone, and sends the
 * query's timestamp later, once the GPU has got there.
 */
#ifndef TRACY_GPU_H
#define TRACY_GPU_H

#include "cmd/tracy-capture-run/read/event.h"
#include "cmd/tracy-capture-run/wire/gpu-clock.h"
#include "lib/base/hash.h"

struct gpu_context {
	struct gpu_clock clock;
	bool has_one_queue; /* as in OpenGL; otherwise each thread has its own
			     */
	char *name;	    /* or NULL */
	uint32_t *zones;    /* by query: the zone that awaits it, from 1 */
	/* The latest timestamp, and where edge_gap moved it. */
	int64_t last_time, last_edge;
};

/* A zeroed struct gpu is empty. */
struct gpu {
	struct gpu_context contexts[256];
	ARRAY(struct gpu_zone) zones; /* those that await a timestamp */
	uint32_t first_free;
	uint64_t untimed; /* zones that have begun and lack a timestamp */
	/* Equal or rising timestamps are kept at least this far apart. */
	int64_t edge_gap;
};

/* The key of the track that a ROLE_GPU_ZONE or ROLE_GPU_ZONE_END is on. */
uint64_t gpu_track_key(const struct gpu *gpu, const struct item *item);

/* *innermost is the track's open zone, and starts as 0. */
void gpu_begin_zone(struct gpu *gpu, const struct item *item, uint32_t site,
		    uint32_t track, uint32_t *innermost);
void gpu_end_zone(struct gpu *gpu, const struct item *item,
		  uint32_t *innermost);

/* Apply a ROLE_GPU_TIME, and queue the zone if that completes it. */
void gpu_note_time(struct gpu *gpu, const struct item *item, uint64_t ticks,
		   struct event_queue *queue);

/* Apply an item that gpu_clock_set() takes, or a ROLE_GPU_NAME. */
void gpu_set_clock(struct gpu *gpu, const struct item *item, int64_t cpu_time);
void gpu_set_name(struct gpu *gpu, const struct item *item, const char *name);

void gpu_free(struct gpu *gpu);

#endif
