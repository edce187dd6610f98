/* The distribution of some lengths of time, in constant space. */
#ifndef GIL_SPANS_H
#define GIL_SPANS_H

#include "lib/base/base.h"

enum {
	SPAN_STEPS = 16, /* buckets for each doubling: 3% either way */
	SPAN_BUCKETS = 40 * SPAN_STEPS,
};

/* In nanoseconds. A zeroed one is empty. */
struct spans {
	int64_t count, total, longest;
	uint32_t buckets[SPAN_BUCKETS];
};

void spans_add(struct spans *spans, int64_t length);

/* The length that this percentage of them do not exceed. */
int64_t spans_percentile(const struct spans *spans, int percent);

#endif
