/* The rings that all our events write to, read as one stream in time order. */
#ifndef GIL_RINGS_H
#define GIL_RINGS_H

#include "cmd/gil-trace/probe/bpf.h"
#include "lib/proc/ring.h"

struct cursor {
	struct ring *ring;
	bool was_full;	   /* and the kernel has yet to say what that cost */
	int64_t next_time; /* of the record at the tail */
};

struct rings {
	ring_set set;
	struct cursor *cursors;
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

/* Whether a loss is still untold. The kernel tells with the next record. */
bool rings_hide_loss(const struct rings *rings);

/* Hand over the records up to an instant that has already passed. */
void rings_drain(struct rings *rings, int64_t until,
		 void (*take)(void *context, const struct record *),
		 void *context);

#endif
