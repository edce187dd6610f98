/*
 * One perf ring for each processor, which all our events write to, read back as
 * one stream in the order of time.
 */
#ifndef GIL_RINGS_H
#define GIL_RINGS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "cmd/gil-trace/bpf.h"

struct ring {
	int cpu, fd;
	struct perf_event_mmap_page *page;
	size_t size; /* of its data */
	uint64_t head, tail;
	bool was_full;	   /* and the kernel has yet to say what that cost */
	int64_t next_time; /* of the record at the tail */
};

struct rings {
	struct ring *list;
	size_t count;
	struct bpf_ring bpf; /* opened by whoever has a use for it */
};

enum record_kind {
	RECORD_CALL,
	RECORD_FORK, /* of a thread too */
	RECORD_EXEC,
	RECORD_MAP,
	RECORD_EXIT, /* of a thread */
	RECORD_LOST,
};

struct record {
	enum record_kind kind;
	int64_t time;
	pid_t pid, tid, parent;
	enum call call;
	uint64_t number; /* the call's first argument, or how many were lost */
	const struct mapping *mapping;
};

/* False and errno. Close them either way. */
bool rings_open(struct rings *rings);
void rings_close(struct rings *rings);

/* What an event needs for its records to be understood. */
struct perf_event_attr rings_attr_for_call(enum call call, uint16_t machine);
struct perf_event_attr rings_attr_for_tasks(void);

/* An event of a thread that writes to a ring. Its descriptor, or -1 and errno.
 */
int ring_add_event(const struct ring *ring, const struct perf_event_attr *attr,
		   pid_t tid);
int perf_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu);

/* Whether a loss is still untold. The kernel tells with the next record. */
bool rings_hide_loss(const struct rings *rings);

/* Hand over the records up to an instant that has already passed. */
void rings_drain(struct rings *rings, int64_t until,
		 void (*take)(void *context, const struct record *),
		 void *context);

#endif
