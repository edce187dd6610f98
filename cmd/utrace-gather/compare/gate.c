/* The exit status of a comparison, and the warnings that --strict acts on. */
#include "cmd/utrace-gather/compare/comparison.h"
#include "lib/base/message.h"

static bool is_merged(const struct comparison *c)
{
	return c->selection->source.pairing.drops_outer_frames;
}

static const char *name_rounds(const struct comparison *c)
{
	return is_merged(c) ? "frames" : "loops";
}

static size_t warn_if_left_out(const struct workload *w)
{
	const struct side *a = &w->sides[0], *b = &w->sides[1];
	const double *times = w->loop_total.test.means;

	if (!w->fault[0])
		return 0;
	if (w->has_loop_total)
		warning_partial(
			"%s is left out: %s; their totals are %s and %s, %+.2f%%",
			w->name, w->fault, stamp_nanoseconds(times[0]).text,
			stamp_nanoseconds(times[1]).text,
			percent_between(times));
	else
		warning_partial("%s is left out: %s", w->name, w->fault);
	/* A workload that never has the event leaves nothing to judge. */
	return !a->file || !b->file || a->events || b->events;
}

static size_t warn_of_loops(const struct comparison *c,
			    const struct workload *w, int i)
{
	const char *alias = c->selection->settings.aliases[i];
	const struct side *side = &w->sides[i];
	const bool has_zeros =
		side->zero_rounds && side->zero_rounds < side->rounds;

	if (w->has_failed_loop[i])
		warning_partial(
			"%s, %s: its last loop failed, and left a log but no CSV in %s/%s",
			w->name, alias, c->selection->settings.results,
			w->name);
	if (has_zeros)
		warning_partial("%s, %s: %s in which every time is 0: %zu",
				w->name, alias, name_rounds(c),
				side->zero_rounds);
	return (size_t)w->has_failed_loop[i] + has_zeros;
}

static size_t warn_of_total(const struct comparison *c,
			    const struct workload *w)
{
	const struct loop_total *total = &w->loop_total;

	if (!w->all.count)
		return 0;
	if (w->sides[0].zero_rounds == w->sides[0].rounds) {
		warning("%s: every time is 0; the driver has no real GPU, or no timestamps",
			w->name);
		return 1;
	}
	if (!comparison_is_inconclusive(c, total))
		return 0;
	warning("%s is inconclusive: its total changes by %+.2f%% (median %+.2f%%) and --fail-over is %g%%, but noise might explain that; gather more %s",
		w->name, percent_between(total->test.means),
		percent_between(total->medians),
		c->selection->settings.fail_over, name_rounds(c));
	return 1;
}

static bool is_over(const struct comparison *c, double percent)
{
	const double limit = c->selection->settings.fail_over;

	return limit >= 0 && percent > limit;
}

size_t gate_warn(const struct comparison *c)
{
	const double added = comparison_net_percent(c);
	size_t count = c->selection->source.shelf.unreadable;

	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		count += warn_of_loops(c, w, 0);
		count += warn_of_loops(c, w, 1);
		count += warn_if_left_out(w);
		count += warn_of_total(c, w);
	}
	if (c->hopeless) {
		warning("workloads with too few %s for anything to be significant: %zu; it takes 3 on each side, and 5 are better%s",
			name_rounds(c), c->hopeless,
			is_merged(c)
				? ""
				: "; if the program loops by itself, give --loops-merged true");
		count++;
	}
	if (is_over(c, added) && c->loop_total.effect != EFFECT_HURT &&
	    !comparison_has_sure_hurt(c)) {
		warning("the helped and hurt events are inconclusive: they add %.2f%% to the total time, but so many may be flagged by chance; gather more %s",
			added, name_rounds(c));
		count++;
	}
	return count;
}

static bool fail_if_over(const struct comparison *c, const char *name,
			 const struct loop_total *total)
{
	const double percent = percent_between(total->test.means);

	return total->effect == EFFECT_HURT && is_over(c, percent) &&
	       fail("the total of %s is %.2f%% slower (p %.2g), which is over %g%%",
		    name, percent, total->p, c->selection->settings.fail_over);
}

int gate_decide(const struct comparison *c, size_t unjudged)
{
	const struct compare_settings *settings = &c->selection->settings;
	const double added = comparison_net_percent(c);
	bool over = false;

	for (size_t i = 0; i < c->workloads.count; i++)
		over |= fail_if_over(c, c->workloads.list[i].name,
				     &c->workloads.list[i].loop_total);
	if (c->tested > 1)
		over |= fail_if_over(c, "all workloads", &c->loop_total);
	if (is_over(c, added) && (c->loop_total.effect == EFFECT_HURT ||
				  comparison_has_sure_hurt(c))) {
		fail("the significant changes add %.2f%% to the total time, which is over %g%%",
		     added, settings->fail_over);
		over = true;
	}
	if (over)
		return STATUS_OVER;
	return settings->strict && unjudged
		       ? fail("--strict: not everything could be judged; see the warnings above")
		       : 0;
}
