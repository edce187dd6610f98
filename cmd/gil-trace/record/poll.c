#include "cmd/gil-trace/record/poll.h"

#include <string.h>

#include "cmd/gil-trace/cpython/remote-gil.h"
#include "cmd/gil-trace/record/calls.h"
#include "cmd/gil-trace/record/lifecycle.h"
#include "cmd/gil-trace/record/sleeps.h"
#include "cmd/gil-trace/record/stacks.h"
#include "cmd/gil-trace/record/thread-names.h"
#include "cmd/gil-trace/record/waiters.h"

/* Seconds between searches for the main GIL of a Python that is starting. */
#define SEARCH_PAUSE 0.01

struct gil_sample {
	struct gil_state state;
	int64_t time;
	bool stable; /* the state was the same before and after that time */
	pid_t holder;
	struct stack_sample stack;
};

/* The holder's stack is read only if a table is given. */
static bool read_sample(struct target *target, size_t gil, bool want_holder,
			struct stack_table *table, struct gil_sample *sample)
{
	struct remote *remote = &target->remote;
	const uint64_t cond = target->gils[gil];
	const int64_t start = clock_now();
	struct gil_state after;

	*sample = (struct gil_sample){ 0 };
	if (!remote_read_gil(remote, cond, &sample->state))
		return false;
	if (sample->state.locked && table)
		sample->stack = remote_stack(remote, &target->stacks, table,
					     sample->state.holder);
	if (sample->state.locked && (want_holder || table))
		sample->holder = remote_state_tid(remote, sample->state.holder);
	sample->time = clock_now();
	sample->stable = remote_read_gil(remote, cond, &after) &&
			 !memcmp(&after, &sample->state, sizeof after);
	/* If we stalled meanwhile, the state does not belong to that time. */
	return sample->stable || clock_now() - start < SAMPLE_INTERVAL_MAX;
}

/* Whether the sample shows who has held a GIL that no probe has seen yet. */
static bool reveals_holder(const struct target *target, size_t gil,
			   const struct gil_sample *sample)
{
	return !target->stats->gils[gil].known && sample->stable &&
	       (sample->holder || (!sample->state.locked && target->attached));
}

/* A holder may drop the GIL and exit while it is being read. */
static bool has_left(const struct target *target,
		     const struct gil_sample *sample)
{
	const struct thread_stats *thread =
		sample->stable
			? NULL
			: gil_stats_find_thread(target->stats, sample->holder);

	return thread && thread->ended;
}

static void emit_sample(const struct targets *targets,
			const struct target *target, size_t gil,
			const struct gil_sample *sample)
{
	const bool sampling = method_samples_holds(targets->method);
	struct gil_event event = {
		sampling ? GIL_SAMPLE : GIL_HOLDER,
		sample->time,
		target->pid,
		has_left(target, sample) ? 0 : sample->holder,
		gil,
		.sample = { sample->time - target->last_poll,
			    sample->state.switches },
	};

	if (sampling || reveals_holder(target, gil, sample))
		targets_emit(targets, &event);
	event.kind = GIL_HOLDER_STACK;
	event.stack = sample->stack.index;
	event.flaw = sample->stack.flaw;
	if (event.stack || event.flaw)
		targets_emit(targets, &event);
}

static void find_main_gil(const struct targets *targets, struct target *target)
{
	/*
	 * In a free-threaded build we also need the flag that enables the GIL.
	 */
	const bool found = target->image.python.free_threaded
				   ? target->remote.enabled_flag
				   : target->has_main_gil;

	if (found || clock_now() < target->next_gil_search)
		return;

	const uint64_t cond = remote_find_gil(&target->remote);

	target->next_gil_search = deadline_in(SEARCH_PAUSE);
	if (cond && !target->has_main_gil)
		calls_add_gil(targets, target, cond, 0);
}

void poll_target(struct targets *targets, struct probes *probes,
		 struct target *target, bool want_functions)
{
	struct gil_sample sample = { .time = clock_now() };

	find_main_gil(targets, target);
	for (size_t i = 0; i < target->gil_count; i++) {
		const bool want_holder =
			method_samples_holds(targets->method) ||
			!target->stats->gils[i].known;

		/*
		 * A sample also leads to sys.modules, which thread names need.
		 */
		if (!want_holder && !want_functions && target->remote.modules)
			continue;
		if (!read_sample(target, i, want_holder,
				 want_functions ? &targets->stats->paths.table
						: NULL,
				 &sample))
			return;
		/* Events are in time order, so earlier records go first. */
		lifecycle_drain(targets, probes, sample.time);
		if (target->gone)
			return;
		target->switch_interval =
			1000 * (int64_t)(uint32_t)sample.state.interval;
		sleeps_settle(targets, target, sample.time);
		emit_sample(targets, target, i, &sample);
		waiters_sample(targets, target, sample.holder, sample.time);
		if (want_functions)
			stacks_sample_waiters(targets, target, i, sample.time);
	}
	target->last_poll = sample.time;
	if (target->image.python.free_threaded)
		remote_gil_is_off(&target->remote, &target->totals.gil_off);
	thread_names_update(targets, target);
}
