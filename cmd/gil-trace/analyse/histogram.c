#include "cmd/gil-trace/analyse/histogram.h"

enum {
	STEP_BITS = 4,
};

/* As a floating-point number would have it: an exponent, and four bits more. */
static size_t bucket_of(uint64_t length)
{
	if (length < SPAN_STEPS)
		return (size_t)length;

	const int shift = 63 - __builtin_clzll(length) - STEP_BITS;
	const size_t bucket =
		(size_t)shift * SPAN_STEPS + (size_t)(length >> shift);

	return bucket < SPAN_BUCKETS ? bucket : SPAN_BUCKETS - 1;
}

static int64_t middle_of(size_t bucket)
{
	const size_t shift = bucket < SPAN_STEPS ? 0 : bucket / SPAN_STEPS - 1;

	return (int64_t)(2 * (bucket - shift * SPAN_STEPS) + 1) << shift >> 1;
}

void spans_add(struct spans *spans, int64_t length)
{
	uint32_t *bucket = &spans->buckets[bucket_of((uint64_t)length)];

	spans->count++;
	spans->total += length;
	if (length > spans->longest)
		spans->longest = length;
	/* Halving them all keeps the shape. */
	if (++*bucket == UINT32_MAX)
		for (size_t i = 0; i < SPAN_BUCKETS; i++)
			spans->buckets[i] -= spans->buckets[i] / 2;
}

int64_t spans_percentile(const struct spans *spans, int percent)
{
	int64_t count = 0, seen = 0;
	size_t bucket = 0;

	for (size_t i = 0; i < SPAN_BUCKETS; i++)
		count += spans->buckets[i];
	while ((seen += spans->buckets[bucket]) * 100 < count * percent)
		bucket++;
	/* The longest is the one that we know exactly. */
	if ((seen == count && spans->buckets[bucket] == 1) ||
	    middle_of(bucket) > spans->longest)
		return spans->longest;
	return middle_of(bucket);
}
