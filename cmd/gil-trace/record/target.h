/*
 * The processes that the tracer follows. A target is one program in one
 * process, Python or not: an exec ends a target and adds another. Everything
 * that the recorder learns leaves as a struct gil_event, through
 * targets_emit().
 */
#ifndef GIL_TARGET_H
#define GIL_TARGET_H

#include "cmd/gil-trace/analyse/stats.h"
#include "cmd/gil-trace/cpython/remote-stack.h"
#include "cmd/gil-trace/file/writer.h"
#include "cmd/gil-trace/probe/probes.h"

/* A thread that sleeps on the GIL, or may be about to again; see sleeps.c. */
struct sleeper {
	pid_t tid;
	int64_t timeout; /* if it wakes before this time, its wait is over */
	int64_t woke;	 /* 0 while it sleeps */
};

/* A thread whose waits are sampled; see waiters.c. */
struct polled_thread {
	pid_t tid;
	bool waiting;
	int64_t active;	      /* when it was last seen to hold or to wait */
	uint64_t time_slices; /* counted when it was last seen waiting */
};

typedef ARRAY(struct polled_thread) polled_threads;

struct target {
	struct target *next;
	pid_t pid;
	struct image image;
	struct probe_set *probes;
	bool named;	 /* tracing lasts as long as its process does */
	bool attached;	 /* its process ran Python before we came */
	bool setup_done; /* it has its probes, or never will */
	bool gone;	 /* it is freed at the end of this tick */
	int64_t next_libc_search; /* 0 until a search has failed */

	/* The rest is used once target_begin() has set stats. */
	const struct process_stats *stats;
	struct process_totals totals;
	struct remote remote;
	int64_t last_poll, next_gil_search;
	struct stack_cache stacks;
	int64_t next_state_listing;

	/* Each GIL is known by the address of its first condition variable. */
	uint64_t gils[GILS_MAX];
	size_t gil_count;
	bool has_main_gil;

	/* For telling a GIL's condition variables from others; see calls.c. */
	uint64_t cond_distance;
	struct record unmatched;
	uint64_t rejected[16];
	int64_t rejected_until;

	/* For the waits of the futex method, and those of the sample method. */
	ARRAY(struct sleeper) sleepers;
	int64_t switch_interval;
	polled_threads polled; /* in the order of their ids */
	size_t next_polled;

	/* The calls and the seconds of CPU time that overhead.c has judged. */
	int64_t calls_judged;
	double cpu_judged;

	/* When to read the names of threads again; see thread-names.c. */
	struct {
		int64_t next, budget_until;
		uint64_t threads_seen;
		int tries;
	} naming;
};

struct targets {
	struct target *first;
	enum method method;
	struct gil_stats *stats;
	struct writer *writer;
	int64_t untraced; /* Pythons that could not be traced */
};

/* These return NULL if there is no such target, or if memory runs out. */
struct target *targets_find(const struct targets *targets, pid_t pid);
struct target *targets_add(struct targets *targets, pid_t pid);
void targets_free_gone(struct targets *targets);

/* The things in a GIL on which a thread can sleep. */
enum gil_part {
	PART_NONE,
	PART_MUTEX, /* a drop needs it too, so a sleep on it starts no wait */
	PART_COND,
	PART_SWITCH, /* the second condition variable, and its mutex */
};

/* Which part of a target's first GIL an address lies in. */
enum gil_part target_find_gil_part(const struct target *target,
				   uint64_t address);

/* Hand an event to the recording and the analysis. */
void targets_emit(const struct targets *targets, const struct gil_event *event);
void targets_emit_loss(const struct targets *targets, int64_t count);

/* Count a Python that cannot be traced, and warn about the first few. */
void targets_count_untraced(struct targets *targets,
			    const struct problem *problem);

/* Start and stop reporting on a Python. Stopping twice does nothing. */
void target_begin(struct targets *targets, struct target *target, int64_t time);
void target_stop(struct targets *targets, struct target *target, int64_t time);

/* Stop reporting on a target, and mark it as gone. */
void target_end(struct targets *targets, struct target *target, int64_t time);

#endif
