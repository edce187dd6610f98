/*
 * Turns probed calls on condition variables into takes, drops and waits, and
 * discovers GILs from them. A GIL has two condition variables:
 *
 *	pthread_cond_signal(first)	a drop
 *	pthread_cond_signal(second)	a take
 *	pthread_cond_timedwait(first)	a wait, or another round of one
 */
#ifndef GIL_CALLS_H
#define GIL_CALLS_H

#include "cmd/gil-trace/record/target.h"

void calls_handle(const struct targets *targets, struct target *target,
		  const struct record *call);

/* Start watching a GIL. `since` is 0 if the GIL is as old as the process. */
void calls_add_gil(const struct targets *targets, struct target *target,
		   uint64_t cond, int64_t since);

#endif
