#include "cmd/utrace-gather/compare/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/utrace-gather/compare/ks.h"
#include "cmd/utrace-gather/loopset.h"
#include "lib/base/message.h"
#include "lib/base/stats.h"

/*
 * An event is helped or hurt if its Kolmogorov-Smirnov test passes these
 * limits. Three loops against three give a p of exactly 0.1, so allow for
 * rounding.
 */
#define P_MAX (0.1 + 1e-12)
#define STATISTIC_MIN 0.8

/*
 * Significance levels. Equal drivers must pass --fail-over 19 times in 20, so
 * the tests that can fail it share that risk. The levels are two-sided and only
 * the "hurt" half of each fails the gate, which makes 4% in all.
 */
#define LEVEL_WORKLOADS 0.04 /* divided among the workloads */
#define LEVEL_TOGETHER 0.02  /* for the sum of the workloads */
#define LEVEL_EVENTS                                                           \
	0.01 /* for each of two tests; divided among the events                \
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

/*
 * Check the medians too: one slow loop of the old driver can hide a slowdown in
 * the means.
 */
bool comparison_is_inconclusive(const struct comparison *c,
				const struct loop_total *total)
{
	const double percent = fmax(percent_between(total->test.means),
				    percent_between(total->medians));

	return total->effect == EFFECT_NONE && percent > c->fail_over &&
	       percent > 100 * SMALLEST_CHANGE;
}

enum change_verdict effect_verdict(enum effect effect)
{
	return effect == EFFECT_HURT	 ? CHANGE_SLOWER
	       : effect == EFFECT_HELPED ? CHANGE_FASTER
					 : CHANGE_SAME;
}

enum change_verdict comparison_verdict(const struct comparison *c,
				       const struct loop_total *total)
{
	const bool has_times =
		total->test.means[0] > 0 || total->test.means[1] > 0;

	return isnan(total->p) || !has_times ||
			       comparison_is_inconclusive(c, total)
		       ? CHANGE_INCONCLUSIVE
		       : effect_verdict(total->effect);
}

/* Each event gets a share of LEVEL_EVENTS equal to its share of the time. */
bool comparison_has_significant_hurt_event(const struct comparison *c)
{
	for (size_t i = 0; i < c->changes.count; i++) {
		const struct change *change = &c->changes.list[i];
		const struct series *series =
			c->workloads.list[change->workload].series;
		const double level = LEVEL_EVENTS *
				     (change->means[0] + change->means[1]) /
				     (c->all.times[0] + c->all.times[1]);
		size_t counts[2];

		if (change->effect != EFFECT_HURT)
			continue;
		for (int k = 0; k < 2; k++)
			counts[k] = series_measurements(
				&series[k], change->event, c->durations[k]);

		const struct welch welch = welch_of(c->durations, counts);

		if (change->p <= level || welch_p(&welch) <= level)
			return true;
	}
	return false;
}

/*
 * ks_p() is slow, and most events of a workload ask it the same few questions,
 * so its results are cached.
 */
struct p_cache_entry {
	size_t counts[2];
	uint64_t gap;
	double p;
};

enum {
	P_CACHE_SIZE = 1024,
	STOP_CHECK_INTERVAL = 1024, /* events, or measurements of one */
};

static double cached_p(struct p_cache_entry *cache, uint64_t gap,
		       const size_t counts[2])
{
	struct p_cache_entry *entry =
		&cache[(gap * GOLDEN_RATIO >> 32) % P_CACHE_SIZE];

	if (entry->gap != gap || entry->counts[0] != counts[0] ||
	    entry->counts[1] != counts[1])
		*entry = (struct p_cache_entry){ { counts[0], counts[1] },
						 gap,
						 ks_p(gap, counts[0],
						      counts[1]) };
	return entry->p;
}

/* Returns false if the event has no measurement under one of the aliases. */
static bool test_event(struct comparison *c, struct change *change,
		       struct p_cache_entry *cache)
{
	const struct series *series =
		c->workloads.list[change->workload].series;
	size_t counts[2];

	for (int i = 0; i < 2; i++) {
		counts[i] = series_measurements(&series[i], change->event,
						c->durations[i]);
		if (!counts[i])
			return false;
		stats_sort(c->durations[i], counts[i]);
		change->means[i] = stats_mean(c->durations[i], counts[i]);
	}

	const uint64_t gap =
		ks_gap(c->durations[0], counts[0], c->durations[1], counts[1]);

	change->statistic =
		(double)gap / ((double)counts[0] * (double)counts[1]);
	change->p = cached_p(cache, gap, counts);
	if (change->p <= P_MAX && change->statistic > STATISTIC_MIN)
		change->effect = effect_of(change->means);
	return true;
}

static void add_to_total(struct total *total, const struct change *change)
{
	total->count++;
	total->times[0] += change->means[0];
	total->times[1] += change->means[1];
}

/*
 * Returns whether the filter passes an event, or -1 after a failure or a stop
 * request.
 */
static int select_event(struct comparison *c, const struct series *series,
			int count, size_t event)
{
	const int passes =
		selection_passes(c->selection, c->reader, series, count, event);

	if ((event % STOP_CHECK_INTERVAL == 0 ||
	     series->rounds + series[count - 1].rounds > STOP_CHECK_INTERVAL) &&
	    supervisor_stopping(c->reader->sv))
		return -1;
	c->selected += passes > 0;
	return passes;
}

static int test_events(struct comparison *c, uint32_t number)
{
	struct workload *w = &c->workloads.list[number];
	const size_t a = w->series[0].rounds, b = w->series[1].rounds;
	const size_t selected = c->selected;
	struct p_cache_entry cache[P_CACHE_SIZE] = { 0 };

	w->has_too_few_loops = a < 20 && b < 20 && ks_p(a * b, a, b) > P_MAX;
	c->with_too_few_loops += w->has_too_few_loops;
	for (uint32_t event = 0; event < w->series[0].events; event++) {
		const int passes = select_event(c, w->series, 2, event);
		struct change change = { number, event };

		if (passes < 0)
			return STATUS_FAILURE;
		if (!passes || !test_event(c, &change, cache))
			continue;
		if (!array_push(&c->changes, change))
			return fail_memory();
		add_to_total(&w->all, &change);
		add_to_total(&c->all, &change);
		add_to_total(&w->by_effect[change.effect], &change);
		add_to_total(&c->by_effect[change.effect], &change);
		for (int i = 0; i < 2; i++)
			series_add_event(&w->series[i], event, change.means[i],
					 c->round_totals[i]);
	}
	w->has_loop_total = w->all.count;
	if (c->selected > selected && !w->all.count)
		strcpy(w->left_out,
		       "none of its events has a time under both aliases");
	return 0;
}

/*
 * If the aliases differ in their number of events, the events cannot be
 * matched. Filter and total each series by itself.
 */
static int add_unmatched_events(struct comparison *c, struct workload *w)
{
	for (int i = 0; i < 2; i++) {
		const struct series *series = &w->series[i];

		for (size_t event = 0; event < series->events; event++) {
			const int passes = select_event(c, series, 1, event);
			const size_t count = series_measurements(
				series, event, c->durations[i]);

			if (passes < 0)
				return STATUS_FAILURE;
			if (passes && count)
				series_add_event(
					series, event,
					stats_mean(c->durations[i], count),
					c->round_totals[i]);
		}
	}
	w->has_loop_total = true;
	return 0;
}

static void test_loop_total(struct comparison *c, struct workload *w)
{
	const size_t counts[2] = { w->series[0].rounds, w->series[1].rounds };
	struct loop_total *total = &w->loop_total;

	total->test = welch_of(c->round_totals, counts);
	for (int i = 0; i < 2; i++) {
		double *times = c->round_totals[i];

		stats_sort(times, counts[i]);
		total->medians[i] = stats_quantile(times, counts[i], 0.5);
		memset(times, 0, counts[i] * sizeof *times);
	}
	if (!w->left_out[0] && !w->has_too_few_loops)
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
	if (!w->left_out[0])
		status = test_events(c, number);
	else if (w->series[0].events && w->series[1].events)
		status = add_unmatched_events(c, w);
	if (!status && w->has_loop_total)
		test_loop_total(c, w);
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

/*
 * Refuse all-zero times under one alias only: they would look like a 100%
 * change.
 */
static int check_times(const struct workload *w, const char *const aliases[2])
{
	for (int i = 0; i < 2; i++) {
		const struct series *series = &w->series[i],
				    *other = &w->series[!i];

		if (series->rounds && series->zero_rounds == series->rounds &&
		    other->zero_rounds < other->rounds)
			return fail(
				"every time of %s is 0 under '%s' but not under '%s', so they cannot be compared; that driver had no real GPU, or no timestamps",
				w->name, aliases[i], aliases[!i]);
	}
	return 0;
}

static void check_comparable(const struct comparison *c, struct workload *w)
{
	const char *const *aliases = c->aliases;
	const struct series *a = &w->series[0], *b = &w->series[1];

	if (!a->file || !b->file)
		snprintf(w->left_out, sizeof w->left_out,
			 "it has no loops of '%s'", aliases[!!a->file]);
	else if (a->events != b->events)
		snprintf(w->left_out, sizeof w->left_out,
			 "it has %zu events in '%s' and %zu in '%s'", a->events,
			 aliases[0], b->events, aliases[1]);
	else if (!a->events)
		snprintf(w->left_out, sizeof w->left_out, "it has %s",
			 reader_explain_no_events(c->reader));
}

static int read_workload(struct comparison *c, const char *name)
{
	struct reader *reader = c->reader;
	const char *const *aliases = c->aliases;
	const struct loops loops[2] = {
		result_dir_find(&reader->dir, name, aliases[0]),
		result_dir_find(&reader->dir, name, aliases[1])
	};
	struct workload found = { name };

	/*
	 * A gather stops at a failed loop and keeps only its log, so look for a
	 * log after the last CSV.
	 */
	for (int i = 0; i < 2; i++)
		found.has_failed_loop[i] = loopset_has_file(
			reader->dir.folder, name, aliases[i], LOOP_LOG,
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
		if (loops[i].count &&
		    series_read(&w->series[i], reader, loops[i]))
			return STATUS_FAILURE;
	check_comparable(c, w);
	return check_times(w, aliases);
}

static int test_all(struct comparison *c)
{
	size_t rounds = 1;

	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		for (const struct series *series = w->series;
		     series < w->series + 2; series++) {
			series_warn(series, c->reader);
			rounds = series->rounds > rounds ? series->rounds
							 : rounds;
		}
	}
	c->durations[0] = calloc(4 * rounds, sizeof(double));
	if (!c->durations[0])
		return fail_memory();
	c->durations[1] = c->durations[0] + rounds;
	c->round_totals[0] = c->durations[1] + rounds;
	c->round_totals[1] = c->round_totals[0] + rounds;
	for (uint32_t i = 0; i < c->workloads.count; i++)
		if (test_workload(c, i))
			return STATUS_FAILURE;
	judge_loop_totals(c);
	return 0;
}

int comparison_make(struct comparison *c, struct reader *reader,
		    struct selection *selection, const char *const aliases[2],
		    double fail_over)
{
	*c = (struct comparison){ reader, selection, aliases, fail_over,
				  .loop_total.p = NAN };
	for (size_t i = 0; i < reader->dir.workloads.count; i++)
		if (read_workload(c, reader->dir.workloads.list[i]))
			return STATUS_FAILURE;
	return reader_check_events(reader, NULL, aliases[0]) || test_all(c) ||
	       selection_check(selection, c->selected);
}

void comparison_free(struct comparison *c)
{
	for (size_t i = 0; i < c->workloads.count; i++) {
		series_free(&c->workloads.list[i].series[0]);
		series_free(&c->workloads.list[i].series[1]);
	}
	free(c->workloads.list);
	free(c->changes.list);
	free(c->durations[0]);
}

bool comparison_load_detail(const struct comparison *c,
			    const struct change *change,
			    struct change_detail *out)
{
	struct reader *reader = c->reader;

	out->workload = &c->workloads.list[change->workload];
	if ((change - c->changes.list) % STOP_CHECK_INTERVAL == 0 &&
	    supervisor_stopping(reader->sv))
		return false;
	for (int i = 0; i < 2; i++) {
		const struct series *series = &out->workload->series[i];

		out->durations[i] = c->durations[i];
		out->counts[i] = series_measurements(series, change->event,
						     c->durations[i]);
		out->params[i] =
			series_params(series, change->event, reader, i);
		if (!out->params[i])
			return false;
	}
	return true;
}
