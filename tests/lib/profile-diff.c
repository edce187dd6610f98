/* Comparing profiles: which functions match, and what counts as a change. */
#include <math.h>

#include "lib/profile/diff-report.h"
#include "lib/profile/match.h"
#include "tests/lib/profiles.h"

static struct side {
	struct profile profile;
	struct totals totals;
} old, new;

static struct diff diff;

static void compare(void)
{
	ck_assert(freopen("err", "w", stderr));
	ck_assert(!totals_compute(&old.totals, &old.profile) &&
		  !totals_compute(&new.totals, &new.profile));
	ck_assert(!diff_make(&diff, &old.totals, &new.totals));
}

/* Returns the exit status with --fail-over 10. */
static int judge(void)
{
	static const struct verdict_settings settings = { .fail_over = 10 };
	struct verdict verdict = { &settings };
	FILE *out = fopen("out", "we");

	diff_add_whole(&verdict, &diff, "time");
	diff_print(out, &diff, &verdict);
	fclose(out);

	const int status = verdict_finish(&verdict, 0);

	verdict_close(&verdict);
	return status;
}

static void clear(void)
{
	diff_free(&diff);
	totals_free(&old.totals);
	totals_free(&new.totals);
	profile_destroy(&old.profile);
	profile_destroy(&new.profile);
}

/* In each row, the functions match in the order in which they are listed. */
static const struct {
	const char *name, *old[4], *new[4];
} moves[] = {
	{ "lines shifted",
	  { "f a.js 1 9", "g a.js 5 9" },
	  { "f a.js 5 9", "g a.js 9 9" } },
	{ "functions swapped",
	  { "f a.js 1 9", "g a.js 5 9" },
	  { "f a.js 5 9", "g a.js 1 9" } },
	{ "checkout moved",
	  { "f /v1/x/index.js 1 9", "f /v1/y/index.js 1 9",
	    "f /v1/index.js 1 9" },
	  { "f /w/v2/x/index.js 1 9", "f /w/v2/y/index.js 1 9",
	    "f /w/v2/index.js 1 9" } },
	{ "file renamed",
	  { "f slow.js 1 9", "anon slow.js 4 2", "anon slow.js 8 2" },
	  { "f fast.js 1 9", "anon fast.js 4 2", "anon fast.js 8 2" } },
	{ "function moved to another file",
	  { "f a.js 1 9", "g a.js 5 9", "h b.js 1 9" },
	  { "f a.js 1 9", "g b.js 7 9", "h b.js 1 9" } },
	{ "anonymous ones shifted onto each other's lines",
	  { "anon a.js 3 2", "anon a.js 6 2", "anon a.js 9 2" },
	  { "anon a.js 6 2", "anon a.js 9 2", "anon a.js 12 2" } },
	{ "minified code shifted along its line",
	  { "f m.js 1 10", "t m.js 1 50", "t m.js 1 90" },
	  { "f m.js 1 50", "t m.js 1 90", "t m.js 1 130" } },
	{ "native code", { "memcpy", "memset" }, { "memcpy", "memset" } },
};

TEST_ROWS(function_matches_itself_after_a_move, moves)
{
	const uint32_t old_thread = begin_run(&old.profile),
		       new_thread = begin_run(&new.profile);
	uint32_t count = 0;

	for (; moves[row].old[count]; count++) {
		add_samples(&old.profile, old_thread, moves[row].old[count],
			    100U << count);
		add_samples(&new.profile, new_thread, moves[row].new[count],
			    100U << count);
	}
	compare();
	ck_assert_uint_eq(diff.functions.count, count);
	for (uint32_t i = 0; i < count; i++) {
		const struct change *change = &diff.functions.list[i];

		ck_assert_uint_eq(change->old_function, change->new_function);
		ck_assert_int_eq(change->verdict, CHANGE_SAME);
	}
	clear();
}

static const struct {
	const char *name;
	double variation;
	uint32_t samples; /* against 10000 */
	enum change_verdict verdict;
} single_runs[] = {
	{ "a third less, by default", 0, 6500, CHANGE_FASTER },
	{ "a third less, at 15%", 0.15, 6500, CHANGE_SAME },
	{ "half, at 15%", 0.15, 5000, CHANGE_FASTER },
};

TEST_ROWS(single_runs_vary_as_the_profiles_type_assumes, single_runs)
{
	struct profile_type type = test_type;

	type.assumed_variation = single_runs[row].variation;
	add_samples(&old.profile, begin_run(&old.profile), "f", 10000);
	add_samples(&new.profile, begin_run(&new.profile), "f",
		    single_runs[row].samples);
	old.profile.type = new.profile.type = &type;
	compare();
	ck_assert_int_eq(diff.whole.verdict, single_runs[row].verdict);
	clear();
}

TEST(rarely_sampled_namesake_does_not_displace_a_hot_one)
{
	const uint32_t old_thread = begin_run(&old.profile),
		       new_thread = begin_run(&new.profile);

	add_samples(&old.profile, old_thread, "anon a.js 20 2", 500);
	add_samples(&old.profile, old_thread, "f a.js 2 9", 10);
	add_samples(&old.profile, old_thread, "anon a.js 10 2", 1);
	add_samples(&new.profile, new_thread, "anon a.js 25 2", 1);
	add_samples(&new.profile, new_thread, "f a.js 7 9", 10);
	add_samples(&new.profile, new_thread, "anon a.js 35 2", 1);
	compare();

	const struct change *first = diff.functions.list;

	ck_assert_int_eq(first->verdict, CHANGE_FASTER);
	ck_assert_uint_eq(old.profile.functions.list[first->old_function].line,
			  20);
	ck_assert_uint_eq(new.profile.functions.list[first->new_function].line,
			  25);
	clear();
}

static double draw_normal(void)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += draw(1000) / 1000.0;
	return sum;
}

enum {
	RUNS = 5,
	FUNCTIONS = 200,
	TRIALS = 100,
	PLANTED = 7,
};

/*
 * About 2,400 samples a run, spread over the functions by Zipf's law. Each run
 * has its own speed, within 5%, and each function 3% of noise of its own.
 */
static void simulate(struct profile *profile, double extra_samples)
{
	for (int run = 0; run < RUNS; run++) {
		const uint32_t thread = begin_run(profile);
		const double speed = 1 + 0.05 * draw_normal();

		for (int i = 1; i <= FUNCTIONS; i++) {
			const double mean =
				(400.0 / i +
				 (i == PLANTED ? extra_samples : 0)) *
				speed * (1 + 0.03 * draw_normal());
			char frame[32];

			snprintf(frame, sizeof frame, "f%d a.js %d 1", i,
				 10 * i);
			add_samples(
				profile, thread, frame,
				(uint32_t)fmax(
					0, 0.5 + mean +
						   sqrt(mean) * draw_normal()));
		}
	}
}

TEST(program_rarely_differs_from_itself)
{
	int alarms = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		simulate(&old.profile, 0);
		simulate(&new.profile, 0);
		compare();
		ck_assert_uint_eq(diff.functions.count, FUNCTIONS);
		alarms += diff.whole.verdict != CHANGE_SAME ||
			  diff.functions.list->verdict != CHANGE_SAME;
		clear();
	}
	ck_assert_int_le(alarms, TRIALS / 20);
}

TEST(function_that_adds_a_fifth_comes_first)
{
	int found = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		simulate(&old.profile, 0);
		simulate(&new.profile, 470);
		compare();

		const struct change *first = diff.functions.list;

		found += first->verdict == CHANGE_SLOWER &&
			 !strcmp(totals_label(&new.totals, first->new_function),
				 "f7");
		clear();
	}
	ck_assert_int_ge(found, TRIALS - TRIALS / 20);
}

static const struct {
	const char *name;
	uint32_t old[4], new[4]; /* the samples of each run */
	enum change_verdict verdict;
	int status; /* of --fail-over 10 */
	const char *message;
} wholes[] = {
	{ "slower",
	  { 1000, 1010, 990 },
	  { 1500, 1510, 1490 },
	  CHANGE_SLOWER,
	  STATUS_OVER,
	  "time per run is 50.0% over the baseline" },
	{ "faster",
	  { 1500, 1510, 1490 },
	  { 1000, 1010, 990 },
	  CHANGE_FASTER,
	  0,
	  "" },
	{ "slower within the limit",
	  { 90000, 90100, 89900 },
	  { 94000, 94100, 93900 },
	  CHANGE_SLOWER,
	  0,
	  "" },
	{ "noisy",
	  { 1000, 1400, 600 },
	  { 1300, 1700, 900 },
	  CHANGE_SAME,
	  0,
	  "inconclusive: +30.0%" },
	{ "few samples that agree by chance",
	  { 2, 2, 2 },
	  { 3, 3, 3 },
	  CHANGE_SAME,
	  0,
	  "inconclusive" },
	{ "one run, a little slower",
	  { 10000 },
	  { 10900 },
	  CHANGE_SAME,
	  0,
	  "noise between runs is unknown" },
	{ "one run, twice as slow",
	  { 10000 },
	  { 20000 },
	  CHANGE_SLOWER,
	  STATUS_OVER,
	  "noise between runs is unknown" },
};

TEST_ROWS(whole_is_judged_against_its_noise, wholes)
{
	for (size_t i = 0; wholes[row].old[i]; i++) {
		add_samples(&old.profile, begin_run(&old.profile), "f a.js 1 1",
			    wholes[row].old[i]);
		add_samples(&new.profile, begin_run(&new.profile), "f a.js 1 1",
			    wholes[row].new[i]);
	}
	compare();
	ck_assert_int_eq(diff.whole.verdict, wholes[row].verdict);
	ck_assert_int_eq(judge(), wholes[row].status);
	if (*wholes[row].message)
		assert_has(shell("cat err"), wholes[row].message);
	else
		assert_same(shell("cat err"), "");
	clear();
}

/* By itself, the whole has a p-value of about 0.01. */
TEST(whole_is_slower_if_a_changed_function_accounts_for_it)
{
	static const uint32_t noisy[] = { 1000, 1200, 800 };

	for (size_t i = 0; i < LENGTH(noisy); i++) {
		const uint32_t before = begin_run(&old.profile),
			       after = begin_run(&new.profile);

		add_samples(&old.profile, before, "noisy a.js 1 1", noisy[i]);
		add_samples(&new.profile, after, "noisy a.js 1 1", noisy[i]);
		add_samples(&old.profile, before, "f a.js 9 1", 100);
		add_samples(&new.profile, after, "f a.js 9 1", 800);
	}
	compare();
	ck_assert_int_eq(diff.whole.verdict, CHANGE_SLOWER);
	ck_assert_int_eq(judge(), STATUS_OVER);
	clear();
}

TEST(native_code_counts_for_its_caller_and_gone_functions_stay_listed)
{
	const uint32_t old_thread = begin_run(&old.profile),
		       new_thread = begin_run(&new.profile);

	add_samples(&old.profile, old_thread, "f a.js 1 1;memcpy", 1000);
	add_samples(&old.profile, old_thread, "f a.js 1 1;gone a.js 9 1", 500);
	add_samples(&new.profile, new_thread, "f a.js 1 1;memcpy", 3000);
	compare();
	judge();
	assert_same(
		shell("cat out"),
		"Slower: time per run is 3.00 s, against 1.50 s in the baseline (+100.0%)\n\n"
		"    Change       Old       New  Verdict Functions that changed, per run\n"
		"   +2.00 s    1.00 s    3.00 s  slower  f  a.js:1\n"
		"   -500 ms    500 ms         0  faster  gone  a.js:9\n");
	ck_assert(!diff_annotate(&diff, &new.profile));
	ck_assert(profile_get_baseline(&new.profile, 1).total == 1.5e9);
	ck_assert(profile_get_baseline(&new.profile, 3).charged == 0.5e9);
	clear();
}
