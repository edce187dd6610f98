/*
 * Peak and leaked memory, by pool and by origin: the zone that was innermost at
 * an allocation, and its call stack if it has one.
 */
#ifndef TRACY_MEMORY_H
#define TRACY_MEMORY_H

#include "cmd/tracy-capture-run/report/format.h"
#include "cmd/tracy-capture-run/report/rows.h"

/* A zeroed struct is empty. Every bool result is false if memory runs out. */
struct memory_stats {
	const struct decoder *decoder;
	ROWS(struct memory_origin) origins;
	struct pool_sums *pools;
	/*
	 * Each track's allocations that await their zone form a list, by their
	 * places in the heap plus 1.
	 */
	uint32_t *first, *next;
	size_t waiting, track_count;
};

/* Start from the heap of a decoder that has reached the end. */
bool memory_begin(struct memory_stats *stats, const struct decoder *decoder);

/* Add a TRACY_EVENT_SELF_TIME. */
bool memory_add(struct memory_stats *stats, const struct tracy_event *event);

/* Count what no zone has claimed, and sort. */
bool memory_finish(struct memory_stats *stats);

void memory_print(FILE *out, const struct memory_stats *stats);
void memory_write(struct json *json, const struct memory_stats *stats);
void memory_free(struct memory_stats *stats);

#endif
