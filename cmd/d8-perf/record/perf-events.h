/*
 * The built-in sampler's events, and a ring for them on each processor. One
 * event samples. When sampling is scoped, a second one, the tracker, stays on
 * to record mappings and forks.
 */
#ifndef D8_PERF_EVENTS_H
#define D8_PERF_EVENTS_H

#include "cmd/d8-perf/run.h"
#include "lib/proc/ring.h"

struct counters {
	struct perf_event_attr attr; /* of the event that samples */
	ring_set rings;
	ARRAY(int) fds; /* for each ring the sampler's, then any tracker's */
	size_t events_per_ring;
};

/* On a process that has yet to exec. Close them either way. */
int counters_open(struct counters *counters, const struct d8_settings *settings,
		  pid_t pid);
void counters_close(struct counters *counters);

void counters_enable(const struct counters *counters, bool enable);

/* Since Linux 6.0 this includes what no record has told of yet; before, 0. */
uint64_t counters_count_lost(const struct counters *counters);

/* The attr for perf.data, where one event stands for both. */
struct perf_event_attr counters_describe(const struct counters *counters);

#endif
