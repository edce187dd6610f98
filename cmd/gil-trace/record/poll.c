#include "cmd/gil-trace/record/poll.h"

#include <string.h>

#include "cmd/gil-trace/cpython/remote-gil.h"
#include "cmd/gil-trace/record/calls.h"
#include "cmd/gil-trace/record/lifecycle.h"
#include "cmd/gil-trace/record/thread-names.h"

/* Seconds between searches for the main GIL of a Python that is starting. */
#define SEARCH_PAUSE 0.01

struct gil_sample {
	struct gil_state state;
	int64_t time;
	bool stable; /* the state was the same before and after that time */
	pid_t holder;
	char function[160];
};

static bool read_sample(struct remote *remote, uint64_t cond, bool want_holder,
			bool want_function, struct gil_sample *sample)
{
	struct gil_state after;

	*sample = (struct gil_sample){ 0 };
	if (!remote_read_gil(remote, cond, &sample->state))
		return false;
	if (sample->state.locked && want_holder)
		sample->holder = remote_holder(remote, &sample->state);
	if (sample->state.locked && want_function)
		remote_function(remote, &sample->state, sample->function,
				sizeof sample->function);
	sample->time = clock_now();
	sample->stable = remote_read_gil(remote, cond, &after) &&
			 !memcmp(&after, &sample->state, sizeof after);
	return true;
}

/* Whether the sample shows who has held a GIL that no probe has seen yet. */
static bool reveals_holder(const struct target *target, size_t gil,
			   const struct gil_sample *sample)
{
	return !target->stats->gils[gil].known && sample->stable &&
	       (sample->holder || (!sample->state.locked && target->attached));
}

static void emit_sample(const struct targets *targets,
			const struct target *target, size_t gil,
			const struct gil_sample *sample)
{
	const bool sampling = targets->method == METHOD_SAMPLE;
	struct gil_event event = {
		sampling ? GIL_SAMPLE : GIL_HOLDER,
		sample->time,
		target->pid,
		sample->holder,
		gil,
		.sample = { sample->time - target->last_poll,
			    sample->state.switches, sample->stable },
	};

	if (sampling || reveals_holder(target, gil, sample))
		targets_emit(targets, &event);
	event.kind = GIL_FUNCTION;
	event.name = sample->function;
	if (sample->function[0])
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
		const bool want_holder = targets->method == METHOD_SAMPLE ||
					 !target->stats->gils[i].known;

		/*
		 * A sample also leads to sys.modules, which thread names need.
		 */
		if (!want_holder && !want_functions && target->remote.modules)
			continue;
		if (!read_sample(&target->remote, target->gils[i], want_holder,
				 want_functions, &sample))
			return;
		/* Events are in time order, so earlier records go first. */
		lifecycle_drain(targets, probes, sample.time);
		if (target->gone)
			return;
		emit_sample(targets, target, i, &sample);
	}
	target->last_poll = sample.time;
	if (target->image.python.free_threaded)
		remote_gil_is_off(&target->remote, &target->totals.gil_off);
	thread_names_update(targets, target);
}
