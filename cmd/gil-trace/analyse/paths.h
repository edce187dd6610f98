/*
 * The time that call paths spent holding the GIL, waiting for it, and making
 * other threads wait. Times are measured and stacks are sampled: each stretch
 * of time goes to the stack in which its thread was last seen doing the same
 * thing.
 */
#ifndef GIL_PATHS_H
#define GIL_PATHS_H

#include "cmd/gil-trace/analyse/event.h"

enum measure {
	BLOCKING, /* holding, counted once for each thread that waits */
	HOLDING,
	WAITING,
	MEASURES,
};

/* Spans of one thread and stack are merged if they start within `resolution`.
 */
struct series {
	ARRAY(struct profile_sample) spans;
	struct hash latest; /* by thread and stack: its last span, from 1 */
	int64_t resolution;
	uint64_t total;
};

/* How long threads waited in one stack while the holder was in another. */
struct conflict {
	uint32_t holder, victim;
	uint64_t time;
};

/* It outlasts the process's other statistics, which may be evicted. */
struct process_summary {
	struct rank rank;
	uint32_t host; /* a string of the table */
	int64_t wall;
	uint64_t times[MEASURES];
};

struct paths {
	struct stack_table
		table; /* its profile also lists processes and threads */
	ARRAY(struct process_summary)
	processes; /* indexed like the profile's */
	struct series series[MEASURES];
	ARRAY(struct conflict) conflicts;
	struct hash conflict_index;
	int64_t flaws[STACK_FLAWS]; /* how many samples had each */
	bool keeps_times; /* set it before the first span, for a strip of time
			   */
};

void paths_init(struct paths *paths);
void paths_free(struct paths *paths);

/* These return indexes in the profile. Past a limit, newcomers share one. */
uint32_t paths_add_process(struct paths *paths, pid_t pid, const char *name,
			   struct process_summary summary);
uint32_t paths_add_thread(struct paths *paths, uint32_t process, pid_t tid);

void paths_add_span(struct paths *paths, enum measure measure,
		    struct profile_sample span);
void paths_add_conflict(struct paths *paths, struct conflict conflict);

/* A profile that borrows everything. It is valid until the paths change. */
struct profile paths_view(const struct paths *paths, enum measure measure);

#endif
