#include "cmd/gil-trace/record/waiters.h"

#include <stdlib.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "lib/base/clock.h"

/*
 * Looking at a thread takes some microseconds, and there may be thousands. So a
 * sample looks at those that have lately held or waited, and at a few others.
 */
enum {
	ACTIVE_TIME = NS_PER_SECOND,
	IDLE_PER_SAMPLE = 4,
	LOOKS_PER_SAMPLE = 64,
};

static int by_tid(const void *first, const void *second)
{
	const struct polled_thread *a = first, *b = second;

	return ORDER(a->tid, b->tid);
}

void waiters_set_threads(struct target *target, const struct pids *tids)
{
	const polled_threads old = target->polled;

	target->polled = (polled_threads){ 0 };
	for (size_t i = 0; i < tids->count; i++) {
		const struct polled_thread fresh = { tids->list[i],
						     .active = clock_now() };
		const struct polled_thread *known =
			old.count ? bsearch(&fresh, old.list, old.count,
					    sizeof fresh, by_tid)
				  : NULL;

		if (!array_push(&target->polled, known ? *known : fresh))
			break;
	}
	array_sort(&target->polled, by_tid);
	free(old.list);
}

/*
 * A thread that has been woken counts as running, but it cannot have taken the
 * GIL until it has had a processor, which on a busy machine takes long.
 */
static bool is_waiting(const struct target *target,
		       struct polled_thread *thread)
{
	uint64_t address;

	if (!thread_is_asleep(target->pid, thread->tid, &address))
		return thread->waiting && thread->time_slices &&
		       thread->time_slices ==
			       thread_time_slices(target->pid, thread->tid);
	if (target_find_gil_part(target, address) <
	    (thread->waiting ? PART_MUTEX : PART_COND))
		return false;
	thread->time_slices = thread_time_slices(target->pid, thread->tid);
	return true;
}

static void update(const struct targets *targets, const struct target *target,
		   struct polled_thread *thread, bool holds, int64_t time)
{
	const bool waiting = !holds && is_waiting(target, thread);

	if (waiting != thread->waiting)
		targets_emit(targets, &(struct gil_event){
					      waiting ? GIL_WAIT : GIL_WAIT_END,
					      time, target->pid, thread->tid });
	thread->waiting = waiting;
	if (waiting || holds)
		thread->active = time;
}

/* Each sample starts at the first thread that the last one had to pass over. */
void waiters_sample(const struct targets *targets, struct target *target,
		    pid_t holder, int64_t time)
{
	const size_t count = target->polled.count, first = target->next_polled;
	size_t looks = 0, idle_looks = 0;
	bool passed_over = false;

	for (size_t i = 0; i < count; i++) {
		const size_t index = (first + i) % count;
		struct polled_thread *thread = &target->polled.list[index];
		const bool idle =
			!thread->waiting && time - thread->active > ACTIVE_TIME;

		if (thread->tid == holder ||
		    ((!idle || idle_looks++ < IDLE_PER_SAMPLE) &&
		     looks++ < LOOKS_PER_SAMPLE)) {
			update(targets, target, thread, thread->tid == holder,
			       time);
		} else if (!passed_over) {
			passed_over = true;
			target->next_polled = index;
		}
	}
}
