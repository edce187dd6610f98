/*
 * A process's resident memory over time, in constant space. Readings fall into
 * buckets of equal duration, and when the buckets run out, neighbours merge.
 * A zeroed history is empty.
 */
#ifndef TP_RSS_HISTORY_H
#define TP_RSS_HISTORY_H

#include "lib/base/base.h"

/* Seconds between readings. One takes microseconds and stops no process. */
#define RSS_POLL_INTERVAL 0.02

enum {
	RSS_BUCKETS = 64,
};

struct rss_history {
	int64_t bytes[RSS_BUCKETS]; /* the highest reading in each bucket */
	size_t count;
	unsigned doublings; /* a bucket lasts 2^doublings poll intervals */
	int64_t last_bytes;
	double last_seconds;
};

void rss_history_add(struct rss_history *history, double seconds,
		     int64_t bytes);

/* The highest reading, or at_least if that is higher. */
int64_t rss_history_peak(const struct rss_history *history, int64_t at_least);

#endif
