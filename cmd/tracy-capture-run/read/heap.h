/*
 * The program's memory pools, and the allocations that matter to a report:
 * those that are live, and those that were live at their pool's peak.
 */
#ifndef TRACY_HEAP_H
#define TRACY_HEAP_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "lib/base/hash.h"

enum {
	ALLOCATIONS_MAX = 1 << 24, /* at 40 bytes each, with the index */
	POOL_BITS = 15,
};

struct allocation {
	union {
		uint64_t address;
		int64_t free_time; /* once is_freed */
	};
	int64_t time;
	uint32_t track, callstack;
	uint32_t size_low;
	uint16_t size_high;
	unsigned pool : POOL_BITS, is_freed : 1;
};

/* Peaks and counts are those within the recording's range. */
struct pool {
	uint64_t name; /* the client's pointer; 0 for the default pool */
	uint64_t usage, peak;
	uint64_t allocations, allocated, frees, unmatched_frees;
	int64_t peak_time;
	/* When the pool was last discarded, and when last before its peak. */
	int64_t discard_time, discard_before_peak;
};

/* A zeroed heap is empty. */
struct heap {
	ARRAY(struct pool) pools;
	struct allocation *list; /* in order of time; no two have one time */
	size_t count, room;
	bool is_full; /* allocations were dropped, for a limit or lack of memory
		       */

	/* The rest is private. */
	struct hash pool_index;
	uint32_t *index; /* 2 * room slots, each 0 or a place in list plus 1 */
	int64_t last_time;
};

/*
 * Apply a ROLE_MEMORY, given the time, track and call stack of the
 * allocation. Returns
 * its pool, or NULL if there are too many pools.
 */
const struct pool *heap_apply(struct heap *heap, const struct recording *r,
			      const struct item *item, uint64_t pool_name,
			      struct allocation allocation);

uint64_t allocation_size(const struct allocation *allocation);
bool heap_is_live(const struct heap *heap, const struct allocation *allocation);
bool heap_is_at_peak(const struct heap *heap,
		     const struct allocation *allocation);

/* Free the index, after the last heap_apply(). */
void heap_finish(struct heap *heap);
void heap_free(struct heap *heap);

#endif
