/*
 * Progress and cancellation for a long computation, such as reading a
 * recording. The work reports its progress now and then, and learns whether the
 * user wants it to stop.
 */
#ifndef TASK_H
#define TASK_H

#include "lib/base/base.h"

struct supervisor;

struct task {
	struct supervisor *sv;
	/* The first stop request ended the recording; only another one cancels.
	 */
	bool follows_recording;
	bool cancelled;
	uint32_t steps; /* calls of task_step() */
};

/*
 * Show "ACTIVITY: N%" for a share from 0 to 1, and return false if the task has
 * been cancelled. A NULL task shows nothing and is never cancelled.
 */
bool task_continue(struct task *task, const char *activity, double share_done);

/* The same for an inner loop: only one call in thousands does any work. */
bool task_step(struct task *task, const char *activity, double share_done);

static inline bool task_is_cancelled(const struct task *task)
{
	return task && task->cancelled;
}

#endif
