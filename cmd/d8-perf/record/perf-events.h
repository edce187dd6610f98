/*
 * The built-in sampler's events, and a ring for them on each processor. One
 * event samples. When sampling is scoped, a second one, the tracker, stays on
 * to record mappings and forks.
 */
#ifndef D8_PERF_EVENTS_H
#define D8_PERF_EVENTS_H

#include "cmd/d8-perf/settings.h"
#include "lib/proc/ring.h"

struct perf_events {
	struct perf_event_attr attr; /* of the event that samples */
	ring_set rings;
	ARRAY(int) fds; /* for each ring the sampler's, then any tracker's */
	size_t events_per_ring;
};

/* On a process that has yet to exec. Close them either way. */
int perf_events_open(struct perf_events *events,
		     const struct sampling_settings *settings, pid_t pid);
void perf_events_close(struct perf_events *events);

void perf_events_enable(const struct perf_events *events, bool enable);

/* Since Linux 6.0 this includes what no record has told of yet; before, 0. */
uint64_t perf_events_count_lost(const struct perf_events *events);

/* The attr for perf.data, where one event stands for both. */
struct perf_event_attr perf_events_describe(const struct perf_events *events);

#endif
