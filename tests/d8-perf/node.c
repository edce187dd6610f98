/*
 * d8-perf with this machine's node and perf. Tests whose result may depend on
 * the release of node are in any-node.c.
 */
#include "tests/d8-perf/node.h"

const char *suite_prepare(void)
{
	return suite_need_perf();
}

static const char *const backends[] = { "perf", "builtin" };

TEST_STRINGS(sigterm_finishes_the_profile, backends)
{
	struct run *r = start("%s" PROFILE NODE_HOT_JS "endless",
			      env_for(backends[row]));

	await(r, "warm");
	kill(r->pid, SIGTERM);
	finish(r);
	assert_status(r, -SIGTERM);
	assert_complete_profile(backends[row]);
}

TEST(forked_child_does_not_write_to_the_control_pipe)
{
	const struct run *r = run("%s" PROFILE "--scope" NODE_HOT_JS "forks",
				  env_for("perf"));

	assert_status(r, 0);
	assert_has(r->err, "did the program call performance.mark()?");
}

TEST(compressed_samples_are_a_warning)
{
	assert_has(
		run("%s" PROFILE "-- -z" NODE_HOT_JS "plain", env_for("perf"))
			->err,
		"may name no JavaScript");
}

static const struct {
	const char *options, *message;
} layouts[] = {
	{ "--call-graph dwarf --freq 500", "lacks the callers" },
	{ "--clockid realtime", "not on V8's clock" },
	{ "--event cpu-clock,page-faults", "of cpu-clock" },
	{ "--no-inherit --event '{cpu-clock,page-faults}:S'", "of cpu-clock" },
	{ "-- --sample-cpu --sample-identifier -d", "samples of" },
};

TEST_ROWS_BY(report_reads_other_layouts_of_samples, layouts, options)
{
	const struct run *r =
		run("d8-perf --no-inject --skip-pprof --json j" LOW_RATE
		    "%s" NODE_HOT_JS,
		    layouts[row].options);

	assert_has(r->err, layouts[row].message);
	assert_same(shell("jq -r '.report.functions[0].name' j"),
		    "hotFunction");
}

/* With --delay, perf has to start the engine itself instead of attaching. */
TEST(engine_that_perf_starts_keeps_its_exit_status)
{
	assert_status(run("%s" PROFILE "-- --delay 1" NODE_HOT_JS "throws",
			  env_for("perf")),
		      7);
	assert_complete_profile("perf");
}

TEST(engine_that_perf_starts_is_profiled_even_if_it_ignores_sigterm)
{
	assert_status(run("%s" PROFILE "--timeout 2 -- --delay 1" NODE_HOT_JS
			  "deaf",
			  env_for("perf")),
		      0);
	assert_complete_profile("perf");
}

TEST(marks_do_not_block_after_perf_stops_at_its_size_limit)
{
	/*
	 * perf checks --max-size only when it drains its ring buffer, so -m
	 * makes the buffer small.
	 */
	assert_status(run("%s" PROFILE
			  "--scope -- --max-size=30K -m 4" NODE_HOT_JS "marks",
			  env_for("perf")),
		      0);
	assert_same(shell("jq '.samples > 0 and .samples < 400' out/j"),
		    "true");
}

TEST(old_perf_without_a_control_pipe_starts_the_engine_itself)
{
	assert_status(
		run("%s REAL_PERF=$(command -v perf) FAKE_PERF=old PATH=$TESTS/fakes/failing-perf:$PATH" PROFILE
		    "--timeout 3" NODE_HOT_JS "endless",
		    env_for("perf")),
		0);
	assert_complete_profile("perf");
}

TEST(default_folder_has_its_documented_name_and_the_printed_command_works)
{
	const struct run *r = run("d8-perf --skip-pprof" LOW_RATE NODE_HOT_JS);

	assert_status(r, 0);
	assert_same(
		shell("ls -A | sed -E 's/[0-9]{4}-[0-9]{2}-[0-9]{2}_[0-9]{6}$/STAMP/'"),
		"perf_profile_d8_STAMP");
	assert_has(r->err, "  perf report ");
	assert_has(shell("HOME=$PWD; %s | grep -m 1 -o hotFunction",
			 strtok(strstr(r->err, "  perf report "), "\n")),
		   "hotFunction");
}

TEST(second_run_in_a_folder_leaves_the_first_runs_files_unchanged)
{
	shell("mkdir 'o %%p'; cd 'o %%p'; d8-perf --skip-pprof --perf-data-dir ." LOW_RATE
		      NODE_HOT_JS "; cksum * >../before;"
	      "d8-perf --skip-pprof --perf-data-dir ." LOW_RATE NODE_HOT_JS);
	assert_same(
		shell("cd o*; cksum $(cut -d' ' -f3 ../before) | cmp - ../before; ls *.dump *.jit/*.dump *.jitted | wc -l; ls | grep log || :"),
		"4");
}
