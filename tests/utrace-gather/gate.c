/* compare --fail-over and --strict, on seeded simulations of two drivers. */
#include <math.h>
#include <sys/stat.h>

#include "tests/utrace-gather/results.h"

#define GATE COMPARE "--quiet --fail-over 1 "

/* Noise is a relative deviation: of a whole loop, and of each pass in it. */
struct driver {
	int loops, passes;
	double slowdown, loop_noise, pass_noise;
};

/* The sum of twelve uniform numbers is close to a normal one. */
static double draw_factor(double deviation)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += draw(1000000) / 1e6;
	return exp(deviation * sum);
}

static void write_loop(int workload, char alias, int loop, struct driver driver)
{
	const double scale =
		(1 + driver.slowdown) * draw_factor(driver.loop_noise);
	char path[64];

	mkdir("r", 0777);
	snprintf(path, sizeof path, "r/w%d", workload);
	mkdir(path, 0777);
	snprintf(path, sizeof path, "r/w%d/trace_w%d_%c_%d.csv", workload,
		 workload, alias, loop);
	/* Some file systems flush a file that is truncated and written again.
	 */
	unlink(path);

	FILE *file = fopen(path, "w");

	ck_assert(file);
	for (int pass = 0; pass < driver.passes; pass++)
		fprintf(file,
			"0,0,0,start_render_pass,n=%d, \n0,0,%.0f,end_render_pass,\n",
			pass, 1e5 * scale * draw_factor(driver.pass_noise));
	fclose(file);
}

static void simulate(int workload, char alias, struct driver driver)
{
	for (int loop = 0; loop < driver.loops; loop++)
		write_loop(workload, alias, loop, driver);
}

/* A workload with no change, no noise and no warning. */
static void simulate_steady(int workload)
{
	simulate(workload, 'a', (struct driver){ 5, 18 });
	simulate(workload, 'b', (struct driver){ 5, 18 });
}

static const struct {
	const char *name;
	int workloads, old_loops;
	struct driver driver;
} equals[] = {
	{ "three loops", 1, 3, { 3, 12, 0, 0.05, 0.01 } },
	{ "three loops, noisy passes", 1, 3, { 3, 12, 0, 0, 0.2 } },
	{ "twenty loops", 1, 20, { 20, 12, 0, 0.05, 0.05 } },
	{ "unequal loops", 4, 12, { 2, 12, 0, 0.05, 0.05 } },
	{ "many workloads", 30, 3, { 3, 4, 0, 0.05, 0.02 } },
	{ "many workloads, five loops", 20, 5, { 5, 4, 0, 0.1, 0.1 } },
};

TEST_ROWS(equal_drivers_pass_19_times_in_20, equals)
{
	const int trials = 200;
	struct driver old = equals[row].driver;
	int failures = 0;

	old.loops = equals[row].old_loops;
	for (int trial = 0; trial < trials; trial++) {
		for (int i = 0; i < equals[row].workloads; i++) {
			simulate(i, 'a', old);
			simulate(i, 'b', equals[row].driver);
		}

		const struct run *r = run(GATE);

		ck_assert_msg(r->status == 0 || r->status == 3, "%s", r->err);
		failures += r->status == 3;
	}
	ck_assert_msg(failures <= trials / 20, "%s: %d of %d failed",
		      equals[row].name, failures, trials);
}

TEST(slowdown_that_no_single_pass_shows_fails_the_gate)
{
	int caught = 0;

	for (int trial = 0; trial < 40; trial++) {
		simulate(0, 'a', (struct driver){ 20, 12, 0, 0.05, 0.05 });
		simulate(0, 'b', (struct driver){ 20, 12, 0.08, 0.05, 0.05 });

		const struct run *r = run(GATE);

		assert_has(r->err, r->status == 3 ? "GPU time of w0 is"
						  : "w0 is inconclusive");
		caught += r->status == 3;
	}
	ck_assert_int_ge(caught, 38);
}

static const struct {
	const char *name;
	double outlier;
	int status;
	const char *message, *verdict;
} outliers[] = {
	{ "1.6 times", 0.6, 3, "GPU time of w0 is 33.9% over the baseline",
	  "slower" },
	{ "2 times", 1, 0, "w0 is inconclusive: its total changes by +25.00%",
	  "inconclusive" },
	{ "4 times", 3, 0, "changes by -6.25% (median +50.00%)",
	  "inconclusive" },
};

TEST_ROWS(one_slow_old_loop_does_not_hide_a_slowdown, outliers)
{
	simulate(0, 'a', (struct driver){ 5, 12 });
	write_loop(0, 'a', 2, (struct driver){ 1, 12, outliers[row].outlier });
	simulate(0, 'b', (struct driver){ 5, 12, 0.5 });

	const struct run *r = run(GATE "--json j");

	assert_status(r, outliers[row].status);
	assert_has(r->err, outliers[row].message);
	assert_same(shell("jq -r '.workloads[0].loop_total.verdict' j"),
		    outliers[row].verdict);
	assert_has(run(COMPARE "--fail-over 1")->out, outliers[row].verdict);
	assert_status(run(GATE "--strict"), outliers[row].status ? 3 : 1);
}

TEST(gain_in_one_workload_does_not_pay_for_another)
{
	simulate_steady(0);
	simulate_steady(1);
	simulate(0, 'b', (struct driver){ 5, 18, -0.2 });
	simulate(1, 'b', (struct driver){ 5, 18, 0.05 });
	assert_status(run(GATE), 3);
	assert_status(run(GATE "--fail-over 6 --strict"), 0);
}

TEST(slowdown_that_no_single_workload_shows_fails_the_gate)
{
	for (int i = 0; i < 60; i++) {
		simulate(i, 'a', (struct driver){ 3, 4, 0, 0.05, 0.2 });
		simulate(i, 'b', (struct driver){ 3, 4, 0.06, 0.05, 0.2 });
	}

	const struct run *r = run(GATE);

	assert_status(r, 3);
	assert_has(r->err, "GPU time of all workloads is");
}

TEST(hurt_pass_fails_the_gate_beside_a_noisy_one)
{
	shell("mkdir -p r/w; for i in 0 1 2; do for side in 'a 100' 'b 150'; do set -- $side;"
	      "printf '0,0,0,start_x,\\n0,0,%%s,end_x,\\n' $2$i $((i + 1))000 >r/w/trace_w_$1_$i.csv; done; done");

	const struct run *r = run(GATE "--event-start start_x");

	assert_status(r, 3);
	assert_has(r->err, "the significant changes is 16.7% over");
}

TEST(pass_without_a_time_does_not_make_its_loop_look_faster)
{
	simulate_steady(0);
	shell("sed -i '1s/^0,0,0,/0,0,999999,/' r/w0/*_a_[012].csv;" GATE
	      "--strict --json j");
	assert_same(shell("jq -c '.loop_total | [.a_ns, .b_ns]' j"),
		    "[1800000,1800000]");
}

static const char *const zeroed_sides[] = { "a", "b" };

TEST_STRINGS(workload_with_only_zeros_on_one_side_is_refused, zeroed_sides)
{
	simulate_steady(0);
	simulate_steady(1);
	simulate(1, zeroed_sides[row][0], (struct driver){ 5, 18, -1 });

	const struct run *r = run(GATE);

	assert_status(r, 1);
	assert_has(r->err, "every time of w1 is 0 under");
	assert_same(r->out, "");
}

/* Each command damages the second of two workloads. */
static const struct {
	const char *damage, *warning;
	bool is_partial;
} unjudged[] = {
	{ "rm *_[234].csv", "too few loops", false },
	{ "rm *_b_*; touch w1_b_0.log", "it has no loops of 'b'", true },
	{ "rm *_a_*", "it has no loops of 'a'", true },
	{ "rm *; touch w1_a_0.log w1_b_0.log", "w1, b: its last loop failed",
	  true },
	{ "rm *_b_[34].csv; touch w1_b_3.log", "w1, b: its last loop failed",
	  true },
	{ "sed -i 1,2d *_b_*", "18 events in 'a' and 17 in 'b'", true },
	{ "sed -i d *_b_*", "18 events in 'a' and 0 in 'b'", true },
	{ "sed -i s/100000/0/ *", "w1: every time is 0", false },
	{ "sed -i s/100000/0/ *_b_1.csv", "loops in which every time is 0: 1",
	  true },
	{ "sed -i s/0,start/999999,start/ *_b_*",
	  "none of its events has a time", true },
};

TEST_ROWS_BY(strict_fails_what_cannot_be_judged, unjudged, damage)
{
	simulate_steady(0);
	simulate_steady(1);
	assert_same(
		shell(GATE
		      "--strict --json j 2>&1 >out; jq .comparison.all_judged j"),
		"true");
	shell("cd r/w1; %s", unjudged[row].damage);

	const struct run *r = run(GATE "--json j");

	assert_status(r, 0);
	assert_has(r->err, unjudged[row].warning);
	assert_same(
		shell("jq -c '[(.comparison | .verdict, .all_judged), .partial == true]' j"),
		unjudged[row].is_partial ? "[\"inconclusive\",false,true]"
					 : "[\"inconclusive\",false,false]");
	assert_status(run(GATE "--strict"), 1);
}

TEST(strict_passes_a_workload_that_never_has_the_event)
{
	simulate_steady(0);
	simulate_steady(1);
	shell("sed -i s/render_pass/compute/ r/w1/*");
	assert_status(run(GATE "--strict"), 0);
}

TEST(totals_are_shown_where_the_passes_differ)
{
	simulate(0, 'a', (struct driver){ 5, 18 });
	simulate(0, 'b', (struct driver){ 5, 17, 0.5 });
	assert_has(run(GATE)->err,
		   "their totals are 1.80 ms and 2.55 ms, +41.67%");
	assert_has(run(GATE "--filter 'n < 2'")->err,
		   "200 us and 300 us, +50.00%");
	simulate_steady(1);
	assert_has(shell(COMPARE "--json j | tr -s ' '"),
		   " 18/17 5/5 1.80 ms 2.55 ms +41.67% left out w0\n");
	assert_same(
		shell("jq -c '.workloads[0].loop_total | [.a_ns, .b_ns, .verdict]' j"),
		"[1800000,2550000,null]");
}
