/*
 * The statistics of who held and who waited, by process, thread and function.
 * Only the files of this folder write to them, and nothing here looks at a
 * process. Memory is bounded: past the limits below, the ended process, ended
 * thread or function with the least time is evicted, and counted.
 */
#ifndef GIL_STATS_H
#define GIL_STATS_H

#include "cmd/gil-trace/analyse/event.h"
#include "cmd/gil-trace/analyse/histogram.h"
#include "cmd/gil-trace/analyse/paths.h"
#include "cmd/gil-trace/analyse/table.h"
#include "cmd/gil-trace/analyse/timeline.h"

enum {
	PROCESSES_MAX = 200,
	THREADS_MAX = 2000,
	FUNCTIONS_MAX = 4000,
	LONGEST_HOLDS = 5, /* kept for each process */
	BLOCKERS_MAX = 32, /* of a thread */
	VICTIMS_MAX = 8,   /* of a hold */
	COLUMNS = 48,	   /* of the report's strip of time */
};

/* A blocker or a victim, and how long the victim waited for the blocker. */
struct share {
	pid_t tid;
	int64_t time;
};

struct function_stats {
	struct function_stats *next;
	struct process_stats *process;
	int64_t time;	/* an estimate, from samples of the holder */
	uint32_t index; /* in the stack table */
	struct frame_text name;
};

struct thread_stats {
	struct thread_stats *next;
	struct process_stats *process;
	pid_t tid;
	bool ended, has_python_name;
	char name[THREAD_NAME_SIZE];
	struct histogram holds, waits;
	int64_t held[COLUMNS], waited[COLUMNS];
	struct share blockers[BLOCKERS_MAX];

	/* Where it was last seen holding and waiting; see charge.c. */
	uint32_t hold_stack, wait_stack;
	int64_t held_in_stack;
	uint32_t profile_number; /* its index in the paths' profile, plus 1 */

	/* The wait that is in progress. */
	bool wait_is_sampled;
	struct thread_stats *next_waiter;
	struct gil *waits_for;
	int64_t waiting_since;
	int64_t forced_out; /* when it dropped the GIL on request, or 0 */
	uint64_t last_wait; /* the hold during which it last went to sleep */
	int64_t last_wait_time;
};

struct hold {
	pid_t tid;
	int64_t start, length;
	const struct function_stats *function;
	struct share victims[VICTIMS_MAX];
};

struct gil {
	int64_t held, contended, switches;

	/* The hold that is in progress. */
	bool known;		     /* we know whether the GIL is held */
	struct thread_stats *holder; /* NULL if nobody, or if not known */
	struct thread_stats *waiters;
	int64_t since;
	int64_t contended_since; /* if holds are sampled: the first wait's start
				  */
	int64_t interrupted;	 /* when a sampled holder began to wait, or 0 */
	bool is_in_timeline;	 /* the hold has been written there */
	struct share victims[VICTIMS_MAX]; /* who left during a sampled hold */
	uint64_t serial;		   /* numbers the holds */
	pid_t last_tid;
	uint64_t sampled_switches; /* CPython's count at the last sample */
	bool requested; /* a waiter has timed out, so the drop will be forced */
	const struct function_stats *function; /* seen in most samples */
	int64_t votes;			       /* that function's lead */
	bool hold_is_sampled;
	int64_t charged_until;
};

/* One program in one process. */
struct process_stats {
	struct process_stats *next_running;
	struct gil_stats *stats;
	pid_t pid;
	struct process_info info;
	struct process_totals totals;
	int64_t started, ended; /* ended is 0 while the process is traced */
	bool lost_events; /* a first drop then says nothing about the past */
	struct thread_stats *threads;
	uint64_t threads_seen; /* including evicted ones */
	struct gil gils[GILS_MAX];
	size_t gil_count;
	struct function_stats *functions;
	struct hold longest[LONGEST_HOLDS];
	uint32_t profile_number; /* its index in the paths' profile, plus 1 */
	uint32_t host;		 /* a string of the stack table */
	pid_t timeline_pid; /* differs from pid if another recording has that */
};

struct gil_stats {
	struct timeline *timeline;
	bool sampled; /* holds are estimates */
	int64_t start, column_width;
	int64_t lost;
	struct table processes; /* of struct process_stats, oldest first */
	struct table threads, functions;
	struct process_stats *running;
	struct paths paths;
	uint32_t host; /* of the events that are arriving */
	bool has_several_hosts;
};

void gil_stats_init(struct gil_stats *stats, struct timeline *timeline,
		    bool sampled, int64_t start);
void gil_stats_free(struct gil_stats *stats);

/* Sort threads, functions, holds and shares for a report, largest first. */
void gil_stats_sort(struct gil_stats *stats);

/* These return NULL if nothing is found, or if memory runs out. */
struct process_stats *gil_stats_add_process(struct gil_stats *stats, pid_t pid);
struct process_stats *gil_stats_find_running(const struct gil_stats *stats,
					     pid_t pid);
struct thread_stats *gil_stats_find_thread(const struct process_stats *process,
					   pid_t tid);

/* Find a running thread or a function, and add it if it is new. */
struct thread_stats *gil_stats_get_thread(struct process_stats *process,
					  pid_t tid);
struct function_stats *gil_stats_get_function(struct process_stats *process,
					      uint32_t index);

/* A process's command, after its rank and host where those tell it apart. */
struct frame_text gil_stats_title(const struct process_stats *process);

/* Take a process off the list of running ones. */
void gil_stats_retire(struct process_stats *process);

/* The GIL of a process that was held longest. */
const struct gil *gil_stats_busiest(const struct process_stats *process);

#endif
