/*
 * A set of address ranges, each of one process and with a start time. No record
 * says that code was removed, so a search finds the latest range that covers
 * the address. A zeroed set is empty.
 */
#ifndef D8_RANGES_H
#define D8_RANGES_H

#include "lib/base/array.h"

struct range {
	uint32_t pid;
	uint32_t value; /* this and the offset are for the caller's use */
	uint64_t start, end, time, offset;

	uint64_t reach; /* the highest end of this and the earlier ranges */
	size_t order;	/* of addition; it breaks a tie in time */
};

typedef ARRAY(struct range) range_set;

/* A span of time that excludes its end. */
struct period {
	uint64_t from, until;
};

bool ranges_add(range_set *ranges, struct range range);

/* Call this between the last addition and the first search. */
void ranges_seal(range_set *ranges);

/*
 * Returns the range that covered the address at that time, or NULL. The period
 * is narrowed to the time during which the result stays the same.
 */
const struct range *ranges_find(const range_set *ranges, uint32_t pid,
				uint64_t address, uint64_t time,
				struct period *period);

#endif
