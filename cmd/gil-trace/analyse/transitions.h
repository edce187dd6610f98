/*
 * The state machine of one GIL: it turns takes, drops and waits into time spent
 * holding, time spent waiting, and blame: the waiting that a holder caused. A
 * transition that contradicts the known state is a duplicate or follows lost
 * events, and never creates a hold.
 */
#ifndef GIL_TRANSITIONS_H
#define GIL_TRANSITIONS_H

#include "cmd/gil-trace/analyse/stats.h"

struct transition {
	struct gil *gil;
	struct thread_stats *thread;
	int64_t time;
};

void transition_take(const struct transition *step);
void transition_drop(const struct transition *step);
void transition_wait(const struct transition *step);

/* Where holds are sampled, waits begin and end independently of them. */
void transition_begin_wait(const struct transition *step);
void transition_end_wait(const struct transition *step);

/* End the hold or the wait of a thread that exits, or is no longer traced. */
void transition_leave(const struct transition *step);

/* Before any other transition: the thread, if any, has held it all along. */
void gil_assume_holder(struct gil *gil, struct thread_stats *thread);

/* Drop the hold and the waits in progress, whose ends may have been lost. */
void gil_reset(struct gil *gil);

#endif
