/*
 * What was at an address of a process at a given time. Nothing is ever said to
 * go away, so that is the latest range to cover it. A zeroed set is empty.
 */
#ifndef D8_RANGES_H
#define D8_RANGES_H

#include "lib/base/array.h"

struct range {
	uint32_t pid;
	uint32_t what; /* this and the offset are the caller's */
	uint64_t start, end, time, offset;

	uint64_t reach; /* the furthest end of it and those before it */
	size_t order;	/* settles a tie in time */
};

typedef ARRAY(struct range) range_set;

/* From one instant up to another. */
struct period {
	uint64_t from, until;
};

bool ranges_add(range_set *ranges, struct range range);

/* Call this between the last addition and the first search. */
void ranges_seal(range_set *ranges);

/* NULL if there is none. The period is narrowed to when that answer holds. */
const struct range *ranges_find(const range_set *ranges, uint32_t pid,
				uint64_t address, uint64_t time,
				struct period *period);

#endif
