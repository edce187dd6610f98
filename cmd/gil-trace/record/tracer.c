#include "cmd/gil-trace/record/tracer.h"

#include "cmd/gil-trace/record/lifecycle.h"
#include "cmd/gil-trace/record/poll.h"
#include "cmd/gil-trace/record/setup.h"
#include "cmd/gil-trace/record/sleeps.h"
#include "cmd/gil-trace/record/thread-names.h"

/*
 * Seconds between ticks, each of which may briefly take the target's processor.
 * None is a multiple of Python's 5 ms switch interval. Breakpoints need short
 * ticks, because they must be set again after an exec, while Python starts up.
 */
static const double tick_seconds[METHODS] = {
	[METHOD_UPROBE] = 0.009,
	[METHOD_BREAKPOINT] = 0.003,
	[METHOD_FUTEX] = 0.002,
	[METHOD_SAMPLE] = 0.002,
};

/*
 * Polling many targets must not occupy a processor, so the pause grows by this
 * many times its cost. The growth is limited, or the rings would fill.
 */
enum {
	PAUSE_FACTOR = 10,
	EXTRA_PAUSE_MAX = NS_PER_SECOND / 100,
};

bool tracer_open(struct tracer *tracer, enum method method, bool want_functions,
		 struct gil_stats *stats, struct problem *problem)
{
	*tracer = (struct tracer){ .targets = { .method = method,
						.stats = stats },
				   .overhead.since = clock_now(),
				   .want_functions = want_functions };
	process_list(&tracer->scan.seen);
	return method == METHOD_SAMPLE ||
	       probes_open(&tracer->probes, method, problem);
}

int64_t tracer_tick(struct tracer *tracer)
{
	struct targets *targets = &tracer->targets;
	struct probes *probes = &tracer->probes;
	const int64_t start = clock_now();

	for (struct target *t = targets->first; t; t = t->next)
		if (t->stats)
			poll_target(targets, probes, t, tracer->want_functions);

	const int64_t pause = earlier_of(PAUSE_FACTOR * (clock_now() - start),
					 EXTRA_PAUSE_MAX);

	if (targets->method == METHOD_SAMPLE) {
		scan_for_changes(&tracer->scan, targets);
	} else {
		lifecycle_drain(targets, probes, clock_now());
		scan_for_missing_records(&tracer->scan, targets, probes);
	}
	setup_new_pythons(targets, probes);
	overhead_watch(&tracer->overhead, targets, probes);
	targets_free_gone(targets);
	return deadline_in(tick_seconds[targets->method]) + pause;
}

bool tracer_is_idle(const struct tracer *tracer)
{
	const struct target *target = tracer->targets.first;

	/* Do not wait for a daemon that a Python has left behind. */
	while (target && !target->named && !target->image.python.found)
		target = target->next;
	return !target;
}

void tracer_finish(struct tracer *tracer)
{
	struct targets *targets = &tracer->targets;

	for (struct target *t = targets->first; t; t = t->next)
		if (t->stats)
			thread_names_read(targets, t);

	const int64_t now = clock_now();

	lifecycle_drain(targets, &tracer->probes, now);
	if (rings_may_have_unreported_loss(&tracer->probes.rings))
		targets_emit_loss(targets, 1);
	for (struct target *t = targets->first; t; t = t->next) {
		t->totals.outlived_trace = true;
		sleeps_settle(targets, t, NO_DEADLINE);
		target_end(targets, t,
			   targets->method == METHOD_SAMPLE ? t->last_poll
							    : now);
	}
	targets_free_gone(targets);
	overhead_finish(&tracer->overhead, targets, &tracer->probes);
}

void tracer_close(struct tracer *tracer)
{
	for (struct target *t = tracer->targets.first; t; t = t->next)
		t->gone = true;
	targets_free_gone(&tracer->targets);
	probes_close(&tracer->probes);
	pids_free(&tracer->scan.seen);
	*tracer = (struct tracer){ 0 };
}
