#include "cmd/utrace-gather/compare/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/utrace-gather/compare/ks.h"
#include "cmd/utrace-gather/loopset.h"
#include "lib/base/message.h"
#include "lib/base/stats.h"

/* Three against three gives exactly a tenth, which rounding must not undo. */
#define P_MAX (0.1 + 1e-12)
#define STATISTIC_MIN 0.8

/*
 * Equal drivers must pass --fail-over 19 times in 20, so the tests that can
 * fail it share that risk. The levels are two-sided: half of each is spent on
 * "hurt", which makes 4% in all.
 */
#define LEVEL_WORKLOADS 0.04 /* divided among the workloads */
#define LEVEL_TOGETHER 0.02  /* for the sum of the workloads */
#define LEVEL_EVENTS                                                           \
	0.01 /* for each of two tests, divided among the events                \
	      */

double percent_between(const double times[2])
{
	return times[0] == times[1] ? 0
				    : 100 * (times[1] - times[0]) / times[0];
}

double comparison_net_percent(const struct comparison *c)
{
	double added = 0;

	for (enum effect effect = EFFECT_HELPED; effect < EFFECTS; effect++)
		added += c->by_effect[effect].times[1] -
			 c->by_effect[effect].times[0];
	return added == 0 ? 0 : 100 * added / c->all.times[0];
}

static enum effect effect_of(const double times[2])
{
	const double percent = percent_between(times);

	if (fabs(percent) <= 100 * SMALLEST_CHANGE)
		return EFFECT_NONE;
	return percent < 0 ? EFFECT_HELPED : EFFECT_HURT;
}

const char *effect_name(enum effect effect)
{
	static const char names[EFFECTS][10] = { "unchanged", "helped",
						 "hurt" };

	return names[effect];
}

/* The medians count too, because one slow loop of the old driver hides a loss.
 */
bool comparison_is_inconclusive(const struct comparison *c,
				const struct loop_total *total)
{
	const double limit = c->selection->settings.fail_over;
	const double percent = fmax(percent_between(total->test.means),
				    percent_between(total->medians));

	return limit >= 0 && total->effect == EFFECT_NONE && percent > limit &&
	       percent > 100 * SMALLEST_CHANGE;
}

const char *comparison_verdict(const struct comparison *c,
			       const struct loop_total *total)
{
	return comparison_is_inconclusive(c, total)
		       ? "inconclusive"
		       : effect_name(total->effect);
}

/* An event's part of the level is its share of the time. */
bool comparison_has_sure_hurt(const struct comparison *c)
{
	for (size_t i = 0; i < c->changes.count; i++) {
		const struct change *change = &c->changes.list[i];
		const struct side *sides =
			c->workloads.list[change->workload].sides;
		const double level = LEVEL_EVENTS *
				     (change->means[0] + change->means[1]) /
				     (c->all.times[0] + c->all.times[1]);
		size_t counts[2];

		if (change->effect != EFFECT_HURT)
			continue;
		for (int k = 0; k < 2; k++)
			counts[k] = side_measurements(&sides[k], change->event,
						      c->lengths[k]);

		const struct welch welch = welch_of(c->lengths, counts);

		if (change->p <= level || welch_p(&welch) <= level)
			return true;
	}
	return false;
}

/* Most events of a workload have the same counts, and few gaps are likely. */
struct memo {
	size_t counts[2];
	uint64_t gap;
	double p;
};

enum {
	MEMOS = 1024,
	STOP_CHECK_INTERVAL = 1024, /* events, or measurements of one */
};

static double recall_p(struct memo *memos, uint64_t gap, const size_t counts[2])
{
	struct memo *memo = &memos[(gap * GOLDEN_RATIO >> 32) % MEMOS];

	if (memo->gap != gap || memo->counts[0] != counts[0] ||
	    memo->counts[1] != counts[1])
		*memo = (struct memo){ { counts[0], counts[1] },
				       gap,
				       ks_p(gap, counts[0], counts[1]) };
	return memo->p;
}

/* False if a side has no measurement of it. */
static bool test(struct comparison *c, struct change *change,
		 struct memo *memos)
{
	const struct side *sides = c->workloads.list[change->workload].sides;
	size_t counts[2];

	for (int i = 0; i < 2; i++) {
		counts[i] = side_measurements(&sides[i], change->event,
					      c->lengths[i]);
		if (!counts[i])
			return false;
		stats_sort(c->lengths[i], counts[i]);
		change->means[i] = stats_mean(c->lengths[i], counts[i]);
	}

	const uint64_t gap =
		ks_gap(c->lengths[0], counts[0], c->lengths[1], counts[1]);

	change->statistic =
		(double)gap / ((double)counts[0] * (double)counts[1]);
	change->p = recall_p(memos, gap, counts);
	if (change->p <= P_MAX && change->statistic > STATISTIC_MIN)
		change->effect = effect_of(change->means);
	return true;
}

static void add_up(struct total *total, const struct change *change)
{
	total->count++;
	total->times[0] += change->means[0];
	total->times[1] += change->means[1];
}

/* Whether the filter passes an event; -1 after a failure or a stop request. */
static int select_event(struct comparison *c, const struct side *sides,
			int count, size_t event)
{
	const int passes = selection_passes(c->selection, sides, count, event);

	if ((event % STOP_CHECK_INTERVAL == 0 ||
	     sides->rounds + sides[count - 1].rounds > STOP_CHECK_INTERVAL) &&
	    supervisor_stopping(&c->selection->source.sv))
		return -1;
	c->selected += passes > 0;
	return passes;
}

static int test_events(struct comparison *c, uint32_t number)
{
	struct workload *w = &c->workloads.list[number];
	const size_t a = w->sides[0].rounds, b = w->sides[1].rounds;
	const size_t selected = c->selected;
	struct memo memos[MEMOS] = { 0 };

	w->has_too_few_loops = a < 20 && b < 20 && ks_p(a * b, a, b) > P_MAX;
	c->hopeless += w->has_too_few_loops;
	for (uint32_t event = 0; event < w->sides[0].events; event++) {
		const int passes = select_event(c, w->sides, 2, event);
		struct change change = { number, event };

		if (passes < 0)
			return STATUS_FAILURE;
		if (!passes || !test(c, &change, memos))
			continue;
		if (!array_push(&c->changes, change))
			return fail_memory();
		add_up(&w->all, &change);
		add_up(&c->all, &change);
		add_up(&w->by_effect[change.effect], &change);
		add_up(&c->by_effect[change.effect], &change);
		for (int i = 0; i < 2; i++)
			side_add_event(&w->sides[i], event, change.means[i],
				       c->round_totals[i]);
	}
	w->has_loop_total = w->all.count;
	if (c->selected > selected && !w->all.count)
		strcpy(w->fault,
		       "none of its events has a time under both aliases");
	return 0;
}

/* Where the events cannot be matched, each side is filtered by itself. */
static int add_unmatched_events(struct comparison *c, struct workload *w)
{
	for (int i = 0; i < 2; i++) {
		const struct side *side = &w->sides[i];

		for (size_t event = 0; event < side->events; event++) {
			const int passes = select_event(c, side, 1, event);
			const size_t count =
				side_measurements(side, event, c->lengths[i]);

			if (passes < 0)
				return STATUS_FAILURE;
			if (passes && count)
				side_add_event(side, event,
					       stats_mean(c->lengths[i], count),
					       c->round_totals[i]);
		}
	}
	w->has_loop_total = true;
	return 0;
}

static void take_loop_total(struct comparison *c, struct workload *w)
{
	const size_t counts[2] = { w->sides[0].rounds, w->sides[1].rounds };
	struct loop_total *total = &w->loop_total;

	total->test = welch_of(c->round_totals, counts);
	for (int i = 0; i < 2; i++) {
		double *times = c->round_totals[i];

		stats_sort(times, counts[i]);
		total->medians[i] = stats_quantile(times, counts[i], 0.5);
		memset(times, 0, counts[i] * sizeof *times);
	}
	if (!w->fault[0] && !w->has_too_few_loops)
		total->p = welch_p(&total->test);
	if (isnan(total->p))
		return;
	c->tested++;
	welch_add(&c->loop_total.test, &total->test);
	c->loop_total.medians[0] += total->medians[0];
	c->loop_total.medians[1] += total->medians[1];
}

static int test_workload(struct comparison *c, uint32_t number)
{
	struct workload *w = &c->workloads.list[number];
	int status = 0;

	w->loop_total.p = NAN;
	if (!w->fault[0])
		status = test_events(c, number);
	else if (w->sides[0].events && w->sides[1].events)
		status = add_unmatched_events(c, w);
	if (!status && w->has_loop_total)
		take_loop_total(c, w);
	return status;
}

static void judge_loop_total(struct loop_total *total, double level)
{
	if (total->p <= level)
		total->effect = effect_of(total->test.means);
}

static void judge_loop_totals(struct comparison *c)
{
	if (!c->tested)
		return;
	for (size_t i = 0; i < c->workloads.count; i++)
		judge_loop_total(&c->workloads.list[i].loop_total,
				 LEVEL_WORKLOADS / (double)c->tested);
	c->loop_total.p = welch_p(&c->loop_total.test);
	judge_loop_total(&c->loop_total,
			 c->tested > 1 ? LEVEL_TOGETHER : LEVEL_WORKLOADS);
}

/* Beside real times, a side that has only zeros would be a change of 100%. */
static int check_times(const struct workload *w, const char *const aliases[2])
{
	for (int i = 0; i < 2; i++) {
		const struct side *side = &w->sides[i], *other = &w->sides[!i];

		if (side->rounds && side->zero_rounds == side->rounds &&
		    other->zero_rounds < other->rounds)
			return fail(
				"every time of %s is 0 under '%s' but not under '%s', so they cannot be compared; that driver had no real GPU, or no timestamps",
				w->name, aliases[i], aliases[!i]);
	}
	return 0;
}

static void find_fault(struct workload *w, const struct selection *s)
{
	const char *const *aliases = s->settings.aliases;
	const struct side *a = &w->sides[0], *b = &w->sides[1];

	if (!a->file || !b->file)
		snprintf(w->fault, sizeof w->fault, "it has no loops of '%s'",
			 aliases[!!a->file]);
	else if (a->events != b->events)
		snprintf(w->fault, sizeof w->fault,
			 "it has %zu events in '%s' and %zu in '%s'", a->events,
			 aliases[0], b->events, aliases[1]);
	else if (!a->events)
		snprintf(w->fault, sizeof w->fault, "it has %s",
			 source_explain_no_events(&s->source));
}

static int read_workload(struct comparison *c, const char *name)
{
	struct source *source = &c->selection->source;
	const char *const *aliases = c->selection->settings.aliases;
	const struct loops loops[2] = {
		shelf_find(&source->shelf, name, aliases[0]),
		shelf_find(&source->shelf, name, aliases[1])
	};
	struct workload found = { name };

	/* A gather stops at a failed loop, and keeps only the log of that one.
	 */
	for (int i = 0; i < 2; i++)
		found.has_failed_loop[i] = loopset_has_file(
			source->shelf.folder, name, aliases[i], LOOP_LOG,
			loops[i].count
				? loops[i].first[loops[i].count - 1].loop + 1
				: 0);
	if (!loops[0].count && !loops[1].count && !found.has_failed_loop[0] &&
	    !found.has_failed_loop[1])
		return 0;
	if (!array_push(&c->workloads, found))
		return fail_memory();

	struct workload *w = &c->workloads.list[c->workloads.count - 1];

	for (int i = 0; i < 2; i++)
		if (loops[i].count && side_read(&w->sides[i], source, loops[i]))
			return STATUS_FAILURE;
	find_fault(w, c->selection);
	return check_times(w, aliases);
}

static int test_all(struct comparison *c)
{
	size_t rounds = 1;

	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		for (const struct side *side = w->sides; side < w->sides + 2;
		     side++) {
			side_warn(side, &c->selection->source);
			rounds = side->rounds > rounds ? side->rounds : rounds;
		}
	}
	c->lengths[0] = calloc(4 * rounds, sizeof(double));
	if (!c->lengths[0])
		return fail_memory();
	c->lengths[1] = c->lengths[0] + rounds;
	c->round_totals[0] = c->lengths[1] + rounds;
	c->round_totals[1] = c->round_totals[0] + rounds;
	for (uint32_t i = 0; i < c->workloads.count; i++)
		if (test_workload(c, i))
			return STATUS_FAILURE;
	judge_loop_totals(c);
	return 0;
}

int comparison_make(struct comparison *c, struct selection *selection)
{
	struct source *source = &selection->source;

	*c = (struct comparison){ selection, .loop_total.p = NAN };
	for (size_t i = 0; i < source->shelf.workloads.count; i++)
		if (read_workload(c, source->shelf.workloads.list[i]))
			return STATUS_FAILURE;
	return source_check_events(source, NULL,
				   selection->settings.aliases[0]) ||
	       test_all(c) || selection_check(selection, c->selected);
}

void comparison_free(struct comparison *c)
{
	for (size_t i = 0; i < c->workloads.count; i++) {
		side_free(&c->workloads.list[i].sides[0]);
		side_free(&c->workloads.list[i].sides[1]);
	}
	free(c->workloads.list);
	free(c->changes.list);
	free(c->lengths[0]);
}

bool comparison_look_at(const struct comparison *c, const struct change *change,
			struct close_up *out)
{
	struct source *source = &c->selection->source;

	out->workload = &c->workloads.list[change->workload];
	if ((change - c->changes.list) % STOP_CHECK_INTERVAL == 0 &&
	    supervisor_stopping(&source->sv))
		return false;
	for (int i = 0; i < 2; i++) {
		const struct side *side = &out->workload->sides[i];

		out->lengths[i] = c->lengths[i];
		out->counts[i] =
			side_measurements(side, change->event, c->lengths[i]);
		out->params[i] = side_params(side, change->event, source, i);
		if (!out->params[i])
			return false;
	}
	return true;
}
