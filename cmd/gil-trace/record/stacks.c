#include "cmd/gil-trace/record/stacks.h"

#include "cmd/gil-trace/cpython/remote-gil.h"

enum {
	WAITERS_PER_TICK = 16,
	/* After listing the thread states, pause this many times as long. */
	LISTING_PAUSE_FACTOR = 20,
};

static uint64_t find_state(struct target *target, size_t gil, pid_t tid)
{
	struct remote *remote = &target->remote;
	const uint64_t state =
		remote_cached_state(remote, &target->stacks, tid);
	struct gil_state lock;

	if (state || clock_now() < target->next_state_listing ||
	    !remote_read_gil(remote, target->gils[gil], &lock))
		return state;

	const int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);

	remote_list_states(remote, &target->stacks, lock.holder);
	target->next_state_listing =
		clock_now() +
		LISTING_PAUSE_FACTOR *
			(clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
	return remote_cached_state(remote, &target->stacks, tid);
}

/* A waiter cannot change its stack, so one read serves for the whole wait. */
void stacks_sample_waiters(const struct targets *targets, struct target *target,
			   size_t gil, int64_t time)
{
	struct gil_state lock;
	int count = 0;

	for (const struct thread_stats *t = target->stats->gils[gil].waiters;
	     t && count < WAITERS_PER_TICK; t = t->next_waiter) {
		if (t->wait_is_sampled)
			continue;
		count++;

		const uint64_t state = find_state(target, gil, t->tid);

		if (!state)
			continue;

		const struct stack_sample stack =
			remote_stack(&target->remote, &target->stacks,
				     &targets->stats->paths.table, state);

		/* A thread that calls back from C has a new state each time. */
		if (!stack.index && clock_now() >= target->next_state_listing)
			hash_free(&target->stacks.tids);
		/* A thread that has taken the GIL meanwhile has moved on. */
		if (remote_read_gil(&target->remote, target->gils[gil],
				    &lock) &&
		    lock.holder != state)
			targets_emit(targets, &(struct gil_event){
						      GIL_WAITER_STACK, time,
						      target->pid, t->tid, gil,
						      .stack = stack.index,
						      .flaw = stack.flaw });
	}
}

uint32_t stacks_read_thread(const struct targets *targets, pid_t pid, pid_t tid)
{
	struct target *target = targets_find(targets, pid);
	uint64_t state = 0;

	for (size_t gil = 0; target && !state && gil < target->gil_count; gil++)
		state = find_state(target, gil, tid);
	return state ? remote_stack(&target->remote, &target->stacks,
				    &targets->stats->paths.table, state)
			       .index
		     : 0;
}
