/*
 * The built-in tracer: it keeps track of processes, and tells the ledger what
 * their GILs do. It never stops or signals one. Call tracer_tick() often.
 */
#ifndef GIL_TRACER_H
#define GIL_TRACER_H

#include "cmd/gil-trace/analyse/stats.h"
#include "cmd/gil-trace/cpython/remote.h"
#include "cmd/gil-trace/probe/probes.h"
#include "lib/proc/need.h"

/* One program in one process, Python or not. */
struct target {
	struct target *next;
	pid_t pid;
	struct image image;
	struct events *events;
	bool attached;		 /* the user named its process */
	bool settled;		 /* it has its probes, or never will */
	bool gone;		 /* to be freed after this tick */
	struct account *account; /* once it is being traced */
	struct peek peek;
	bool has_main_gil;
	int64_t last_look, next_search, next_naming, naming_paid;
	int namings;
	int64_t next_libc_search; /* 0 until a search has failed */
	uint64_t switches;	  /* as last read, when sampling */

	/* For telling a GIL's condition variables from others; see calls.c. */
	uint64_t cond_distance;
	struct record unexplained;
	uint64_t rejected[16];
	int64_t rejected_until;
};

struct tracer {
	enum method method;
	bool names; /* of functions */
	struct probes probes;
	struct ledger ledger;
	struct target *targets;
	int64_t missed; /* Pythons that we could not trace */

	/* For what only /proc can tell. */
	struct pids seen;
	int64_t next_scan;
	int64_t lost_at_recovery;
};

/* tracer.c. Close it after a failed open too. */
bool tracer_open(struct tracer *tracer, enum method method, bool names,
		 struct timeline *timeline, struct problem *problem);
void tracer_close(struct tracer *tracer);

/* A running Python; or our own child, held before exec. */
bool tracer_attach(struct tracer *tracer, pid_t pid, struct problem *problem);
bool tracer_adopt(struct tracer *tracer, pid_t pid, struct problem *problem);

/* Returns when it wants to be called again. */
int64_t tracer_tick(struct tracer *tracer);
bool tracer_is_idle(const struct tracer *tracer);

/* Let go of all targets and end their accounts. The ledger stays. */
void tracer_finish(struct tracer *tracer);

/* Between the tracer's own files. */
void tracer_drain(struct tracer *tracer, int64_t until);
void tracer_scan(struct tracer *tracer);
void tracer_call_roll(struct tracer *tracer);
struct target *tracer_find(struct tracer *tracer, pid_t pid);
struct target *tracer_add(struct tracer *tracer, pid_t pid);
void target_begin(struct tracer *tracer, struct target *target, int64_t time);
void target_end(struct tracer *tracer, struct target *target, int64_t time,
		bool may_forget);
void target_take_call(struct tracer *tracer, struct target *target,
		      const struct record *call);
void target_add_gil(struct tracer *tracer, struct target *target,
		    uint64_t cond);
void target_look(struct tracer *tracer, struct target *target);
void target_name_threads(struct target *target);

#endif
