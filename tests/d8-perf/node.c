/* d8-perf with this machine's node and perf. */
#define NODES 1
#include "tests/support/d8.h"

const char *suite_prepare(void)
{
	return suite_need_perf();
}

static const char *node(int number)
{
	(void)number;
	return "node";
}

TEST_TIMES(term_finishes_the_profile, ROWS)
{
	struct run *r = start_profile(row, "", "endless");

	await(r, "warm");
	kill(r->pid, SIGTERM);
	finish(r);
	check_profile(row, r, -SIGTERM);
}

TEST(forked_child_does_not_write_to_the_control_pipe)
{
	const struct run *r = profile(0, "--scope", "forks");

	assert_status(r, 0);
	assert_has(r->err, "did the program call performance.mark()?");
}

TEST(compressed_samples_are_a_warning)
{
	assert_has(profile(0, "-- -z", "plain")->err, "may name no JavaScript");
}

static const char *const layouts[][2] = {
	{ "--call-graph dwarf --freq 500", "lacks the callers" },
	{ "--clockid realtime", "not on V8's clock" },
	{ "--event cpu-clock,page-faults", "of cpu-clock" },
	{ "--no-inherit --event '{cpu-clock,page-faults}:S'", "of cpu-clock" },
	{ "-- --sample-cpu --sample-identifier -d", "samples of" },
};

TEST_EACH(report_reads_other_layouts_of_samples, layouts)
{
	const struct run *r =
		run("d8-perf --no-inject --skip-pprof --json j" LOW_RATE
		    "%s node" SCRIPT,
		    layouts[row][0]);

	assert_has(r->err, layouts[row][1]);
	assert_same(shell("jq -r '.report.functions[0].name' j"),
		    "hotFunction");
}

TEST(perf_may_be_the_parent)
{
	check_profile(0, profile(0, "-- --delay 1", "throws"), 7);
}

TEST(deaf_engine_under_perf_still_gives_a_profile)
{
	check_profile(0, profile(0, "--timeout 2 -- --delay 1", "deaf"), 0);
}

TEST(marks_are_answered_after_perf_has_had_enough)
{
	/* perf looks at the size only when it empties its ring. */
	assert_status(profile(0, "--scope -- --max-size=30K -m 4", "marks"), 0);
	assert_same(shell("jq '.samples < 400' out/j"), "true");
}

TEST(perf_without_control_is_the_parent)
{
	shell("mkdir home");
	check_profile(
		0,
		run("env REAL_PERF=$(command -v perf) FAKE_PERF=old PATH=$TESTS/fakes/failing-perf:$PATH " PROFILE
		    "--timeout 3 node" SCRIPT "endless"),
		0);
}

TEST(default_folder_is_the_promised_one_and_the_advice_works)
{
	const struct run *r =
		run("d8-perf --skip-pprof" LOW_RATE "node" SCRIPT);

	assert_status(r, 0);
	shell("test $(ls -A | grep -cxE 'perf_profile_d8_[0-9]{4}-[0-9]{2}-[0-9]{2}_[0-9]{6}') = $(ls -A | wc -l)");
	assert_has(shell("HOME=$PWD; %s | grep -m 1 -o hotFunction",
			 strtok(strstr(r->err, "  perf report "), "\n")),
		   "hotFunction");
}

TEST(second_run_in_a_folder_harms_nothing_of_the_first)
{
	shell("mkdir 'o %%p'; cd 'o %%p'; d8-perf --skip-pprof --perf-data-dir ." LOW_RATE
	      "node" SCRIPT "; cksum * >../before;"
	      "d8-perf --skip-pprof --perf-data-dir ." LOW_RATE "node" SCRIPT);
	assert_same(
		shell("cd o*; cksum $(cut -d' ' -f3 ../before) | cmp - ../before; ls *.dump *.jit/*.dump *.jitted | wc -l; ls | grep log || :"),
		"4");
}
