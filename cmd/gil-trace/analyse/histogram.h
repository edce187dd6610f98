/* A histogram of durations, which gives percentiles in constant space. */
#ifndef GIL_SPANS_H
#define GIL_SPANS_H

#include "lib/base/base.h"

enum {
	HISTOGRAM_STEPS = 16, /* buckets for each doubling: accurate to 3% */
	HISTOGRAM_BUCKETS = 40 * HISTOGRAM_STEPS,
};

/* In nanoseconds. A zeroed histogram is empty. */
struct histogram {
	int64_t count, total, longest;
	uint32_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, int64_t length);
void histogram_merge(struct histogram *sum, const struct histogram *part);

/* The length that this percentage of the durations do not exceed. */
int64_t histogram_percentile(const struct histogram *histogram,
			     unsigned percent);

#endif
