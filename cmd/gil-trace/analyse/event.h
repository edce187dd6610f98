/*
 * The events that recording hands to analysis, in time order. They are the only
 * input of the statistics and the timeline, so the same events always give the
 * same report. Times are nanoseconds on the monotonic clock.
 */
#ifndef GIL_EVENT_H
#define GIL_EVENT_H

#include <sys/types.h>

#include "cmd/gil-trace/cpython/stack-table.h"

enum {
	GILS_MAX = 32, /* in one process; each sub-interpreter may have one */
	THREAD_NAME_SIZE = 256,
	/* If the tracer stalls, a sample stands for at most these nanoseconds.
	 */
	SAMPLE_INTERVAL_MAX = 50000000,
};

/* How a process's waits are known. */
enum wait_source {
	WAITS_TIMED,
	WAITS_SAMPLED,
	WAITS_UNSEEN,
};

/* The number that a launcher such as mpirun has given a process. */
struct rank {
	bool is_known;
	uint32_t number;
};

/* What is known about a Python when tracing of it starts. */
struct process_info {
	int minor; /* of version 3 */
	bool free_threaded;
	bool attached;	     /* we attached to it, rather than saw it start */
	bool unreadable;     /* we may not read its memory */
	bool unknown_layout; /* we cannot interpret its memory */
	enum wait_source waits;
	char command[128];
	struct rank rank;
};

/* What is known only when tracing of a Python ends. */
struct process_totals {
	int64_t calls; /* probe hits, including those on other locks */
	bool gil_off;
	bool multithreaded; /* sampling may never see the other threads hold */
	bool outlived_trace;
};

/* A new kind or field also needs its place in file/gilrec.c. */
enum gil_event_kind {
	GIL_EVENTS_LOST,   /* count; concerns every process */
	GIL_PROCESS_START, /* info; also sent after an exec */
	GIL_PROBES_READY,  /* measuring starts now, not at GIL_PROCESS_START */
	GIL_PROCESS_END,   /* totals */
	GIL_THREAD_NAME,   /* tid, name */
	GIL_THREAD_END,	   /* tid */

	/* The others concern one GIL. GILs are numbered as they are found. */
	GIL_FOUND,  /* the time is 0 if the GIL is as old as the process */
	GIL_TAKE,   /* tid */
	GIL_DROP,   /* tid, is_forced */
	GIL_WAIT,   /* tid; sent each time that the thread goes to sleep */
	GIL_HOLDER, /* tid, or 0 for nobody, has held it since the start */
	GIL_SAMPLE, /* tid or 0, sample */
	GIL_HOLDER_STACK, /* tid, stack, flaw */
	GIL_WAITER_STACK, /* the same; sent once in a wait at most */
	GIL_WAIT_END, /* tid; where holds are sampled, no take ends a wait */
};

/* The strings and structs that an event points to stay the sender's. */
struct gil_event {
	enum gil_event_kind kind;
	int64_t time;
	pid_t pid, tid;
	size_t gil;
	int64_t count;
	const char *name;
	bool is_python_name; /* from the threading module, not the kernel */
	bool is_forced; /* stands in for repeated waits, which are not saved */
	uint32_t stack; /* in the table of the statistics' paths */
	enum stack_flaw flaw;
	const struct process_info *info;
	const struct process_totals *totals;
	struct {
		int64_t interval;  /* since the previous sample */
		uint64_t switches; /* CPython's own count */
	} sample;
};

#endif
