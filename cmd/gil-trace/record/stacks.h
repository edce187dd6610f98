/* Samples the stacks of the threads that hold a GIL and that wait for it. */
#ifndef GIL_STACKS_H
#define GIL_STACKS_H

#include "cmd/gil-trace/record/target.h"

/*
 * Send the stacks of the waiters that have not been seen in their present wait.
 * The records up to this time must have been drained.
 */
void stacks_sample_waiters(const struct targets *targets, struct target *target,
			   size_t gil, int64_t time);

/* Read any thread's stack now, and send no event. Returns 0 if that fails. */
uint32_t stacks_read_thread(const struct targets *targets, pid_t pid,
			    pid_t tid);

#endif
