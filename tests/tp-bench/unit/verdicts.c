/* tp-bench's verdicts on simulated builds, and its history of memory. */
#include <math.h>

#include "cmd/tp-bench/results.h"
#include "tests/support/test.h"

enum {
	TRIALS = 2000,
	RUNS = 10,
};

static const struct scenario {
	const char *name;
	double slowdown; /* of --out against the baseline */
	double noise;	 /* the standard deviation, as a share of the value */
	double drift;	 /* how much slower each run is than the one before */
	bool has_spikes; /* one value in 20 is 1.5 times as large */
	int min_percent, max_percent; /* of trials that find a difference */
} scenarios[] = {
	{ "equal builds, quiet", 1, 0.01, 0, false, 0, 5 },
	{ "equal builds, noisy", 1, 0.1, 0, false, 0, 5 },
	{ "equal builds, drift and spikes", 1, 0.03, 0.02, true, 0, 5 },
	{ "a tenth slower", 1.1, 0.03, 0, false, 99, 100 },
	{ "a tenth slower, with drift", 1.1, 0.02, 0.01, false, 99, 100 },
};

/* A factor around 1. The sum of 12 uniform numbers is close to normal. */
static double draw_factor(const struct scenario *scenario)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += draw(1 << 20) / 1048576.0;
	return (1 + scenario->noise * sum) *
	       (scenario->has_spikes && !draw(20) ? 1.5 : 1);
}

static struct measurement draw_run(const struct scenario *scenario, double time)
{
	struct measurement run = { 0 };

	run.load.seconds = round(200 * time * draw_factor(scenario)) / 100;
	run.wall_s = time * draw_factor(scenario);
	run.cpu_s = time * draw_factor(scenario);
	run.anonymous_bytes = (int64_t)(1e8 * draw_factor(scenario));
	run.peak_rss_bytes = (int64_t)(2e8 * draw_factor(scenario));
	return run;
}

/* Equal builds may differ in no metric. Others must differ in load time. */
static bool trial_finds_a_difference(const struct scenario *scenario)
{
	static const struct trace_file file = { .bytes = 1000000 };
	static struct trace_runs trace = { .file = &file };
	static struct measurement runs[RUN_KINDS][BUILDS][RUNS];
	bool found = false;

	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++) {
		for (int i = 0; i < BUILDS * RUNS; i++) {
			const int build = (i + 1) / 2 % BUILDS; /* A B B A */
			const double time =
				(1 + scenario->drift * i) *
				(build == BUILD_OUT ? scenario->slowdown : 1);

			runs[kind][build][i / 2] = draw_run(scenario, time);
			trace.series[kind][build].runs.list = runs[kind][build];
			trace.series[kind][build].runs.count = RUNS;
		}
		for (enum metric metric = 0; metric < METRICS; metric++)
			if (scenario->slowdown == 1 || metric == METRIC_LOAD)
				found |= compare_builds(&trace, kind, metric, 1)
						 .verdict != CHANGE_SAME;
	}
	return found;
}

TEST_ROWS(false_alarms_are_rare_and_a_real_slowdown_is_found, scenarios)
{
	const struct scenario *scenario = &scenarios[row];
	int found = 0;

	for (int i = 0; i < TRIALS; i++)
		found += trial_finds_a_difference(scenario);

	const double percent = 100.0 * found / TRIALS;

	printf("%s: a difference in %.1f%% of the trials\n", scenario->name,
	       percent);
	fflush(stdout);
	ck_assert_double_ge(percent, scenario->min_percent);
	ck_assert_double_le(percent, scenario->max_percent);
}

TEST(rss_history_keeps_a_brief_peak_when_buckets_merge)
{
	struct rss_history history = { 0 };

	for (int step = 0; step < 10000; step++)
		rss_history_add(&history, (step + 0.5) * RSS_POLL_INTERVAL,
				step == 300 ? 99 : 1);
	/* Each bucket now holds 256 steps. */
	ck_assert_uint_eq(history.count, 40);
	for (size_t i = 0; i < history.count; i++)
		ck_assert_int_eq(history.bytes[i], i == 1 ? 99 : 1);
}
