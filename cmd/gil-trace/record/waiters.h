/*
 * The sample method's estimate of waits. /proc shows the system call in which a
 * thread sleeps, and one that waits for the GIL sleeps on an address inside it.
 */
#ifndef GIL_WAITERS_H
#define GIL_WAITERS_H

#include "cmd/gil-trace/record/target.h"

/* Bring the list of the threads to be sampled up to date. */
void waiters_set_threads(struct target *target, const struct pids *tids);

/* Send the waits that have begun or ended. `holder` may be 0. */
void waiters_sample(const struct targets *targets, struct target *target,
		    pid_t holder, int64_t time);

#endif
