/* Charges holds and waits to the stacks and functions that were sampled. */
#ifndef GIL_CHARGE_H
#define GIL_CHARGE_H

#include "cmd/gil-trace/analyse/stats.h"

/* Charge the hold in progress, and the waits that it causes, up to this time.
 */
void charge_hold(struct gil *gil, int64_t time);

/* Charge a wait that ends at this time. */
void charge_wait(struct thread_stats *thread, int64_t time);

/* Apply a GIL_HOLDER_STACK or a GIL_WAITER_STACK. */
void charge_note_stack(struct gil *gil, struct thread_stats *thread,
		       const struct gil_event *event);

/* Call these when a thread ends, and when a process does. */
void charge_finish_thread(struct thread_stats *thread);
void charge_finish_process(const struct process_stats *process);

#endif
