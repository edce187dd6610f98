#include "cmd/gil-trace/record/overhead.h"

#include <math.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "cmd/gil-trace/probe/calibrate.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"

/* The share of a process's time that the probes may take without a warning. */
#define TOLERATED 0.2

/*
 * On a busy machine a process has only part of each second, and the probes'
 * share is of that part. An idle process counts as having had this much.
 */
#define SMALLEST_PART 0.1

/* A process that is traced for fewer seconds does little but start up. */
#define SHORTEST_JUDGED 0.25

/* At fewer events a second, no machine is slow enough for a warning. */
#define HARMLESS_RATE 2000

static void calibrate(struct overhead *overhead, struct probes *probes)
{
	if (!overhead->calibrated)
		overhead->event_cost = calibrate_probe_cost(probes);
	overhead->calibrated = true;
}

/* `part` is how much of the time the process had a processor. */
static void judge(struct overhead *overhead, struct probes *probes, pid_t pid,
		  double rate, double part)
{
	if (overhead->warned || rate < HARMLESS_RATE)
		return;
	calibrate(overhead, probes);

	const double share = rate * (double)overhead->event_cost /
			     NS_PER_SECOND / fmin(fmax(part, SMALLEST_PART), 1);

	overhead->warned = share > TOLERATED;
	if (overhead->warned)
		warning("at %.0f events a second, tracing takes about %.0f%% of the time of process %d; %s--method sample costs it nothing",
			rate, 100 * fmin(share, 1), pid,
			probes_check_futex(&(struct problem){ 0 })
				? "--method futex times the waits for far less, and "
				: "");
}

void overhead_watch(struct overhead *overhead, struct targets *targets,
		    struct probes *probes)
{
	const int64_t now = clock_now();
	const double seconds = seconds_between(overhead->since, now);

	if (seconds < 1 || method_samples_holds(targets->method))
		return;
	overhead->since = now;
	for (struct target *t = targets->first; t; t = t->next) {
		const double used = t->stats ? process_cpu_seconds(t->pid) : 0;

		judge(overhead, probes, t->pid,
		      (double)(t->totals.calls - t->calls_judged) / seconds,
		      (used - t->cpu_judged) / seconds);
		t->cpu_judged = used;
		t->calls_judged = t->totals.calls;
	}
}

void overhead_finish(struct overhead *overhead, const struct targets *targets,
		     struct probes *probes)
{
	const struct table *processes = &targets->stats->processes;

	if (method_samples_holds(targets->method))
		return;
	for (size_t i = 0; i < processes->rows.count; i++) {
		const struct process_stats *p = processes->rows.list[i];
		const double seconds = seconds_between(p->started, p->ended);

		calibrate(overhead, probes);
		if (seconds >= SHORTEST_JUDGED)
			judge(overhead, probes, p->pid,
			      (double)p->totals.calls / seconds, 1);
	}
}
