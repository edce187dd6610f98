#include "cmd/utrace-gather/compare/gate.h"

#include <math.h>

#include "lib/base/message.h"
#include "lib/base/stats.h"

static bool is_merged(const struct comparison *c)
{
	return c->reader->pairing.loops_merged;
}

static const char *rounds_word(const struct comparison *c)
{
	return is_merged(c) ? "frames" : "loops";
}

static size_t warn_if_left_out(const struct workload *w)
{
	const struct series *a = &w->series[0], *b = &w->series[1];
	const double *times = w->loop_total.test.means;

	if (!w->left_out[0])
		return 0;
	if (w->has_loop_total)
		warning_partial(
			"%s is left out: %s; their totals are %s and %s, %+.2f%%",
			w->name, w->left_out, stamp_nanoseconds(times[0]).text,
			stamp_nanoseconds(times[1]).text,
			percent_between(times));
	else
		warning_partial("%s is left out: %s", w->name, w->left_out);
	/*
	 * A workload without the event under either alias does not count as
	 * unjudged.
	 */
	return !a->file || !b->file || a->events || b->events;
}

static size_t warn_of_loops(const struct comparison *c,
			    const struct workload *w, int i)
{
	const char *alias = c->aliases[i];
	const struct series *series = &w->series[i];
	const bool has_zeros =
		series->zero_rounds && series->zero_rounds < series->rounds;

	if (w->has_failed_loop[i])
		warning_partial(
			"%s, %s: its last loop failed, and left a log but no CSV in %s/%s",
			w->name, alias, c->reader->dir.folder, w->name);
	if (has_zeros)
		warning_partial("%s, %s: %s in which every time is 0: %zu",
				w->name, alias, rounds_word(c),
				series->zero_rounds);
	return (size_t)w->has_failed_loop[i] + has_zeros;
}

static size_t warn_of_total(const struct comparison *c,
			    const struct workload *w)
{
	const struct loop_total *total = &w->loop_total;

	if (!w->all.count)
		return 0;
	if (w->series[0].zero_rounds == w->series[0].rounds) {
		warning("%s: every time is 0; the driver has no real GPU, or no timestamps",
			w->name);
		return 1;
	}
	if (!comparison_is_inconclusive(c, total))
		return 0;
	warning("%s is inconclusive: its total changes by %+.2f%% (median %+.2f%%) and --fail-over is %g%%, but noise might explain that; gather more %s",
		w->name, percent_between(total->test.means),
		percent_between(total->medians), c->fail_over, rounds_word(c));
	return 1;
}

bool gate_events_are_inconclusive(const struct comparison *c)
{
	return comparison_net_percent(c) > c->fail_over &&
	       c->loop_total.effect != EFFECT_HURT &&
	       !comparison_has_significant_hurt_event(c);
}

size_t gate_warn(const struct comparison *c)
{
	size_t count = c->reader->dir.unreadable;

	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		count += warn_of_loops(c, w, 0);
		count += warn_of_loops(c, w, 1);
		count += warn_if_left_out(w);
		count += warn_of_total(c, w);
	}
	if (c->with_too_few_loops) {
		warning("workloads with too few %s for anything to be significant: %zu; it takes 3 on each side, and 5 are better%s",
			rounds_word(c), c->with_too_few_loops,
			is_merged(c)
				? ""
				: "; if the program loops by itself, give --loops-merged true");
		count++;
	}
	if (gate_events_are_inconclusive(c)) {
		warning("the events flagged as faster or slower are inconclusive: they add %.2f%% to the total time, but chance alone may flag that many events; gather more %s",
			comparison_net_percent(c), rounds_word(c));
		count++;
	}
	return count;
}

static void add_total(struct verdict *verdict, const struct comparison *c,
		      const char *name, const struct loop_total *total)
{
	verdict_add(
		verdict,
		(struct figure){ UNIT_NANOSECONDS, comparison_verdict(c, total),
				 total->test.means[0], total->test.means[1],
				 isnan(total->p) ? NAN
						 : sqrt(total->test.variance) },
		"GPU time of %s", name);
}

/*
 * Noise in some events can hide a loss in others from the totals. This figure
 * is the total as it would be if only the helped and hurt events had moved.
 */
static void add_changed_events(struct verdict *verdict,
			       const struct comparison *c)
{
	const double percent = comparison_net_percent(c), old = c->all.times[0];
	const bool is_sum_hurt = c->loop_total.effect == EFFECT_HURT;
	const bool matters = percent > c->fail_over ||
			     (percent > 100 * SMALLEST_CHANGE && !is_sum_hurt);

	if (matters &&
	    (is_sum_hurt || comparison_has_significant_hurt_event(c)))
		verdict_add(verdict,
			    (struct figure){
				    UNIT_NANOSECONDS, CHANGE_SLOWER, old,
				    isinf(percent) ? c->all.times[1]
						   : old + old * percent / 100,
				    NAN },
			    "GPU time with only the significant changes");
}

void gate_add_figures(struct verdict *verdict, const struct comparison *c)
{
	if (c->tested > 1)
		add_total(verdict, c, "all workloads", &c->loop_total);
	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		if (w->has_loop_total)
			add_total(verdict, c, w->name, &w->loop_total);
	}
	add_changed_events(verdict, c);
}
