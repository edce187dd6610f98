/* Merges the perf rings and the BPF ring into one stream of records by time. */
#ifndef GIL_RINGS_H
#define GIL_RINGS_H

#include "cmd/gil-trace/probe/bpf.h"
#include "lib/proc/ring.h"

#if defined __x86_64__
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

struct cursor {
	struct ring *ring;
	bool was_full;	   /* and no PERF_RECORD_LOST has followed yet */
	int64_t next_time; /* of the record at the tail */
};

struct rings {
	ring_set set;
	struct cursor *cursors;
	size_t count;
	struct bpf_ring bpf;	   /* open only for uprobes */
	bool samples_are_switches; /* and not calls */
};

enum record_kind {
	RECORD_CALL,
	RECORD_SWITCH_OUT, /* a thread leaves its processor */
	RECORD_SWITCH_IN,
	RECORD_FORK, /* of a process or a thread */
	RECORD_EXEC,
	RECORD_MAP,
	RECORD_EXIT, /* of a thread */
	RECORD_LOST,
};

/* The fields that a kind of record does not use hold nothing meaningful. */
struct record {
	enum record_kind kind;
	int64_t time;
	pid_t pid, tid, parent;
	enum call call;
	/*
	 * The call's first argument; the futex on which the thread goes to
	 * sleep, or 0; or how many records were lost.
	 */
	uint64_t number;
	const struct mapping *mapping;
};

/* Opening fails with false and errno. Close the rings either way. */
bool rings_open(struct rings *rings);
void rings_close(struct rings *rings);

/* The attributes that events must have for rings_drain() to decode them. */
struct perf_event_attr rings_attr_for_call(enum call call, uint16_t machine);
struct perf_event_attr rings_attr_for_tasks(void);
struct perf_event_attr rings_attr_for_switches(void); /* and for tasks */

/* The kernel reports a loss only when it next writes to the same ring. */
bool rings_may_have_unreported_loss(const struct rings *rings);

/*
 * Pass each record to a function, up to a time that has already passed. Returns
 * false if it stopped short, at a record that the kernel is still writing.
 */
bool rings_drain(struct rings *rings, int64_t until,
		 void (*take)(void *context, const struct record *),
		 void *context);

#endif
