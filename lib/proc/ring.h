/* The kernel's perf rings: one for each online processor, which events write
 * to. */
#ifndef RING_H
#define RING_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "lib/base/array.h"

struct ring {
	int cpu, fd; /* readable when the ring is half full */
	struct perf_event_mmap_page *page;
	const char *data;
	size_t size;
	uint64_t head, tail; /* the records between them are unread */
};

typedef ARRAY(struct ring) ring_set;

int perf_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu);

/* An event that counts nothing, on the clock that a ring's events must share.
 */
struct perf_event_attr ring_idle_attr(void);

/*
 * Raise our limit on open files to the hard limit, because each event takes a
 * descriptor for every processor. Call this after the workload has been forked,
 * so that the workload keeps the user's own limit.
 */
void ring_raise_descriptor_limit(void);

/*
 * Opening fails with false and errno; close the rings either way. Closing warns
 * if a processor has come online meanwhile, so do it before the report.
 */
bool ring_open_all(ring_set *rings);
void ring_close_all(ring_set *rings);

/* Open a thread's event that writes to a ring. Returns -1 and errno on failure.
 */
int ring_add_event(const struct ring *ring, const struct perf_event_attr *attr,
		   pid_t tid);

/* Acquire reads the kernel's head. Release lets it reuse all before our tail.
 */
void ring_acquire(struct ring *ring);
void ring_release(const struct ring *ring);

#endif
