/* tp-bench's verdicts on simulated builds. */
#include <math.h>

#include "cmd/tp-bench/results.h"
#include "tests/support/test.h"

enum {
	TRIALS = 2000,
	RUNS = 10,
};

/* About 1: normal, with now and then a run that is much slower. */
static double draw_factor(double deviation, bool with_spikes)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += draw(1 << 20) / 1048576.0;
	return (1 + deviation * sum) * (with_spikes && !draw(20) ? 1.5 : 1);
}

static const struct {
	double slowdown, deviation, drift;
	bool with_spikes;
	int least, most; /* percent of the trials with any difference found */
} machines[] = {
	{ 1, 0.01, 0, false, 0, 5 },	     { 1, 0.1, 0, false, 0, 5 },
	{ 1, 0.03, 0.02, true, 0, 5 },	     { 1.1, 0.03, 0, false, 99, 100 },
	{ 1.1, 0.02, 0.01, false, 99, 100 },
};

static bool finds_a_difference(int row)
{
	static struct trial trial = { .bytes = 1000000 };
	static struct measurement runs[RUN_KINDS][BUILDS][RUNS];
	bool found = false;

	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++) {
		for (int i = 0; i < 2 * RUNS; i++) {
			const int build = (i + 1) / 2 % 2;
			const double time =
				(1 + machines[row].drift * i) *
				(build ? 1 : machines[row].slowdown);
			double factors[5];

			for (size_t k = 0; k < LENGTH(factors); k++)
				factors[k] =
					draw_factor(machines[row].deviation,
						    machines[row].with_spikes);
			runs[kind][build][i / 2] = (struct measurement){
				{ .seconds = round(200 * time * factors[0]) /
					     100 },
				time * factors[1],
				time * factors[2],
				(int64_t)(1e8 * factors[3]),
				(int64_t)(2e8 * factors[4]),
			};
			trial.series[kind][build].runs.list = runs[kind][build];
			trial.series[kind][build].runs.count = RUNS;
		}
		for (enum figure figure = 0; figure < FIGURES; figure++)
			found |= contrast(&trial, kind, figure, 1).judgement !=
					 JUDGED_SAME &&
				 (machines[row].slowdown == 1 ||
				  figure == FIGURE_LOAD);
	}
	return found;
}

TEST_EACH(false_alarms_are_rare_and_a_tenth_is_found, machines)
{
	int found = 0;

	for (int i = 0; i < TRIALS; i++)
		found += finds_a_difference(row);
	printf("slowdown %g, noise %g: a difference in %.1f%% of the trials\n",
	       machines[row].slowdown, machines[row].deviation,
	       100.0 * found / TRIALS);
	fflush(stdout);
	ck_assert_double_ge(100.0 * found / TRIALS, machines[row].least);
	ck_assert_double_le(100.0 * found / TRIALS, machines[row].most);
}

TEST(curve_keeps_a_brief_peak_at_any_length)
{
	struct curve curve = { 0 };

	for (int step = 0; step < 10000; step++)
		curve_add(&curve, (step + 0.5) * CURVE_STEP,
			  step == 300 ? 99 : 1);
	ck_assert_uint_eq(curve.count, 40);
	for (size_t i = 0; i < curve.count; i++)
		ck_assert_int_eq(curve.bytes[i], i == 1 ? 99 : 1);
}
