#include "cmd/tp-bench/rss-history.h"

static int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static void merge_neighbours(struct rss_history *history)
{
	int64_t *bytes = history->bytes;

	for (size_t i = 0; i < history->count; i++)
		bytes[i / 2] =
			i % 2 ? larger(bytes[i], bytes[i / 2]) : bytes[i];
	history->count = (history->count + 1) / 2;
	history->doublings++;
}

void rss_history_add(struct rss_history *history, double seconds, int64_t bytes)
{
	const uint64_t step = (uint64_t)(seconds / RSS_POLL_INTERVAL);

	while (step >> history->doublings >= RSS_BUCKETS)
		merge_neighbours(history);

	const size_t bucket = (size_t)(step >> history->doublings);

	/* A bucket in which no reading was taken repeats the last reading. */
	for (; history->count <= bucket; history->count++)
		history->bytes[history->count] =
			history->count < bucket ? history->last_bytes : 0;
	history->bytes[bucket] = larger(history->bytes[bucket], bytes);
	history->last_bytes = bytes;
	history->last_seconds = seconds;
}

int64_t rss_history_peak(const struct rss_history *history, int64_t at_least)
{
	int64_t peak = at_least;

	for (size_t i = 0; i < history->count; i++)
		peak = larger(peak, history->bytes[i]);
	return peak;
}
