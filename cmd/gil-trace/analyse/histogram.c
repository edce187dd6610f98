#include "cmd/gil-trace/analyse/histogram.h"

#include "lib/base/stats.h"

enum {
	STEP_BITS = 4,
};

/* A bucket's number is a small float: an exponent and STEP_BITS of mantissa. */
static size_t bucket_of(uint64_t length)
{
	if (length < HISTOGRAM_STEPS)
		return (size_t)length;

	const int shift = 63 - __builtin_clzll(length) - STEP_BITS;
	const size_t bucket =
		(size_t)shift * HISTOGRAM_STEPS + (size_t)(length >> shift);

	return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

static int64_t middle_of(size_t bucket)
{
	const size_t shift =
		bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;

	return (int64_t)(2 * (bucket - shift * HISTOGRAM_STEPS) + 1) << shift >>
	       1;
}

void histogram_add(struct histogram *histogram, int64_t length)
{
	uint32_t *bucket = &histogram->buckets[bucket_of((uint64_t)length)];

	histogram->count++;
	histogram->total += length;
	if (length > histogram->longest)
		histogram->longest = length;
	/*
	 * Halve every count before one overflows, which keeps the percentiles.
	 */
	if (++*bucket == UINT32_MAX)
		for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
			histogram->buckets[i] -= histogram->buckets[i] / 2;
}

void histogram_merge(struct histogram *sum, const struct histogram *part)
{
	sum->count += part->count;
	sum->total += part->total;
	if (part->longest > sum->longest)
		sum->longest = part->longest;
	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		if (__builtin_add_overflow(sum->buckets[i], part->buckets[i],
					   &sum->buckets[i]))
			sum->buckets[i] = UINT32_MAX;
}

int64_t histogram_percentile(const struct histogram *histogram,
			     unsigned percent)
{
	uint64_t count = 0, seen = 0;
	size_t bucket = 0;

	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		count += histogram->buckets[i];
	if (!count)
		return 0;
	while ((seen += histogram->buckets[bucket]) <=
	       stats_percentile_rank(count, percent))
		bucket++;
	/* The longest duration is known exactly, so prefer it to its bucket. */
	if ((seen == count && histogram->buckets[bucket] == 1) ||
	    middle_of(bucket) > histogram->longest)
		return histogram->longest;
	return middle_of(bucket);
}
