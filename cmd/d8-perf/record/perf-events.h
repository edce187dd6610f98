/*
 * Opens the built-in sampler's perf events, with one ring buffer for each
 * processor. One event takes the samples. With --scope-to-mark-measure, a
 * second event, the tracker, stays enabled to record mappings and forks.
 */
#ifndef D8_PERF_EVENTS_H
#define D8_PERF_EVENTS_H

#include "cmd/d8-perf/settings.h"
#include "lib/proc/ring.h"

struct perf_events {
	struct perf_event_attr attr; /* of the event that samples */
	ring_set rings;
	ARRAY(int) fds; /* per ring: the sampling event, then the tracker */
	size_t events_per_ring;
};

/*
 * Open the events on a process that has not yet called exec. Call
 * perf_events_close() whatever this returns.
 */
int perf_events_open(struct perf_events *events,
		     const struct sampling_settings *settings, pid_t pid);
void perf_events_close(struct perf_events *events);

/*
 * Also sample another thread of a running process, unless that thread has
 * ended. Sampling must not be scoped, and begins with perf_events_enable().
 */
int perf_events_add_thread(struct perf_events *events, pid_t tid);

void perf_events_enable(const struct perf_events *events, bool enable);

/*
 * The number of lost samples, including those that no record has reported yet.
 * Returns 0 before Linux 6.0.
 */
uint64_t perf_events_count_lost(const struct perf_events *events);

/*
 * The attr to store in perf.data, where one event stands for the sampling event
 * and the tracker.
 */
struct perf_event_attr perf_events_describe(const struct perf_events *events);

#endif
