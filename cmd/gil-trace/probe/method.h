/*
 * The built-in tracer's three methods, and the messages for one that cannot be
 * used. The exact methods, uprobe and breakpoint, see each take and drop of a
 * GIL. The sample method only reads the GIL's state at intervals.
 */
#ifndef GIL_METHOD_H
#define GIL_METHOD_H

#include "lib/proc/need.h"

/* From the best to the last resort. */
enum method {
	METHOD_UPROBE,
	METHOD_BREAKPOINT,
	METHOD_FUTEX,
	METHOD_SAMPLE,
	METHODS,
};

extern const char *const method_names[METHODS];

/* Such a method probes no calls, and learns of holders by reading memory. */
static inline bool method_samples_holds(enum method method)
{
	return method >= METHOD_FUTEX;
}

/* These describe a problem and return false, like problem_set(). */
bool method_unavailable(struct problem *problem, enum method method,
			const char *remedy, const char *reason);

/* For the errno of a system call that a method with perf events has made. */
bool method_failed(struct problem *problem, enum method method, int error);

/* How to get the right to define uprobes, or to read another's memory. */
const char *remedy_for_uprobes(void);
const char *remedy_for_ptrace(void);

#endif
