/* What --report makes of stored recordings: files, ranges and comparisons. */
#include "tests/support/test.h"

#define DATA "$TESTS/data/tracy-"
#define REPORT "tracy-capture-run --report "
#define REPLAY "sh -c 'exec tracy-capture-run --replay r --port $TRACY_PORT'"

const char *suite_prepare(void)
{
	return suite_isolate();
}

static void copy_recording(void)
{
	shell("cp " DATA "0.13.1.tracyrec r");
}

static const char *const versions[] = { "0.9.1",  "0.10",   "0.11.0", "0.11.1",
					"0.12.2", "0.13.1", "0.14.0" };

TEST_STRINGS(recording_of_each_release_gives_every_output, versions)
{
	shell("cp " DATA "%s.tracyrec r;" REPORT
	      "r --baseline r --fail-over 0 --html h --folded f --csv c --json j",
	      versions[row]);
	shell("grep -q 'time in zones' h");
	assert_same(shell("grep ^work, c | cut -d, -f2,6"), "zones.c,1000");
	assert_same(shell("sed -n 's/^outer;inner //p' f"),
		    shell("grep ^inner, c | cut -d, -f4"));
	assert_same(
		shell("jq -c '[.flame_graph, .folded, .csv, (.comparison | .verdict, .change_percent, (.frames | map([.name, .statistic, .verdict])))]' j"),
		"[\"h\",\"f\",\"c\",\"same\",0,[[\"Frame\",\"mean\",\"same\"],[\"Frame\",\"p99\",\"inconclusive\"],[\"load\",\"mean\",\"same\"],[\"load\",\"p99\",\"inconclusive\"]]]");
}

TEST(crash_ends_open_zones_and_held_locks)
{
	shell("/usr/bin/python3 $TESTS/workloads/tracy-recording.py crash >r;" REPORT
	      "r --folded f --json j");
	assert_same(
		shell("cat f; jq -c '.report | [.open_zones[].open_s, .locks[].held_s]' j"),
		"open 4000000\n[0.004,0.003]");
}

/* The stored CSV is what Tracy's own tools made of the same recording. */
TEST(csv_is_that_of_tracy_csvexport)
{
	copy_recording();
	assert_same(shell(REPORT "r --csv - 2>said | sort"),
		    shell("sort " DATA "0.13.1.csv"));
	assert_has(shell("cat said"), " zones in ");
}

TEST(two_ranges_add_up_to_the_whole)
{
	copy_recording();
	shell("tracy-capture-run --convert r -o t.json;" REPORT "r --json all");

	const char *middle = shell(
		"jq '.traceEvents[] | select(.name == \"timed\") | (.ts + .dur / 2) / 1e6' t.json");

	shell(REPORT "r --range :%s --json a --folded fa;" REPORT
		     "r --range %ss: --json b --folded fb",
	      middle, middle);
	assert_same(
		shell("jq -sc 'map(.report) | [map(.plot_points), map(.messages), map(.frames | length), map(.locks | length), "
		      "(map(.zones[] | select(.name == \"timed\").total_s * 1e9) | [.[0] + .[1] - .[2], .[0] - .[1]] | map(fabs < 3))]' a b all"),
		"[[1,2,3],[0,2,2],[2,0,2],[1,0,1],[true,true]]");
	assert_lacks(shell("cat fa"), "work ");
	assert_has(shell("cat fb"), "work ");
}

TEST(range_of_frames_narrows_the_timeline)
{
	copy_recording();
	assert_same(
		shell("tracy-capture-run --convert r -o - --range 3f:4f | jq -c '[.traceEvents[] | select(.name | test(\"^(Frame|work|timed|level)$\")) | [.name, .args.frame]]'"),
		"[[\"Frame\",3],[\"Frame\",4]]");
}

/* Every time and size in this made-up recording is known exactly. */
TEST(shared_locks_pools_and_calibrated_gpus_have_exact_figures)
{
	shell("/usr/bin/python3 $TESTS/workloads/tracy-recording.py sections >r;" REPORT
	      "r --json j");
	assert_same(
		shell("jq -c 'def ns: . * 1e9 | round; .report | [(.locks[] | [.name, .count, (.wait_s, .held_s, .blocked[].wait_s | ns)]), "
		      "(.memory.pools[] | [.name, .peak_bytes, .leaked_bytes]), (.gpu.zones[] | [.context, (.total_s | ns)]), "
		      "(.plots[] | [.name, .count, .mean]), (.crash_site.stack | map(.function))]' j"),
		"[[\"queue\",4,800,800,760],[\"mutex\",1,1,1],[\"default\",1099511627792,1099511627776],[\"arena\",3300,3300],"
		"[\"GPU 4\",300],[\"GPU 3: compute queue\",120],[\"GPU 3: compute queue\",40],[\"level\",2,-2000],[\"inlined\",\"leaf\",\"root\"]]");
}

TEST(runs_make_a_series_that_a_folder_stands_for)
{
	copy_recording();
	shell("tracy-capture-run --runs 3 --name a --output-dir d " REPLAY);
	assert_same(shell("ls d/*.tracyrec | cut -d. -f2 | xargs"),
		    "run1 run2 run3");
	shell("tracy-capture-run --runs 2 --name a --output-dir d --baseline d --json j " REPLAY);
	assert_same(
		shell("jq -c '[(.traces | length), (.comparison | .old_runs, .new_runs, .noise_known, .verdict)]' j"),
		"[2,3,2,true,\"same\"]");
	shell(REPORT "d --baseline r --json j");
	assert_same(shell("jq -c '.comparison | [.old_runs, .new_runs]' j"),
		    "[1,2]");
}

TEST(series_that_start_together_keep_apart)
{
	copy_recording();
	shell("for i in 1 2 3 4; do tracy-capture-run --runs 2 --no-convert --output-dir d " REPLAY
	      " & done; wait");
	assert_same(shell("ls d | cut -d. -f2 | sort | uniq -c | xargs"),
		    "4 run1 4 run2");
}

TEST(failed_run_ends_the_series_and_is_left_out)
{
	copy_recording();

	const struct run *r = run(
		"tracy-capture-run --runs 3 --output-dir d sh -c 'tracy-capture-run --replay r --port $TRACY_PORT; mkdir once || exit 7'");

	assert_status(r, 7);
	assert_has(r->err, "run 2 of 3 failed or was interrupted");
	assert_has(run(REPORT "d --baseline r --json j")->err,
		   "run2.tracyrec is left out");
	assert_same(shell("jq .comparison.new_runs j"), "1");
}

#define FAILING                                                                \
	" sh -c 'tracy-capture-run --replay r --port $TRACY_PORT; exit 7'"

TEST(failing_command_is_judged_only_with_ignore_failure)
{
	copy_recording();

	const struct run *r =
		run("tracy-capture-run --runs 2 --baseline r" FAILING);

	assert_status(r, 7);
	assert_has(
		r->err,
		"if exit status 7 is normal for the command, add --ignore-failure");
	assert_has(r->err, "Inconclusive: ");
	r = run("tracy-capture-run --runs 2 --baseline r --ignore-failure --json j" FAILING);
	assert_status(r, 0);
	assert_same(shell("jq -c '.comparison | [.verdict, .new_runs]' j"),
		    "[\"same\",2]");
}

static const struct refusal refusals[] = {
	{ "--attach --ignore-failure", 2, "--ignore-failure needs a command" },
	{ "--report r --range 2", 2, "--range takes FROM:TO" },
	{ "--report r --range 2:1", 2, "--range takes FROM:TO" },
	{ "--report r --range 1s:2f", 2, "--range takes FROM:TO" },
	{ "--report r --range 1.5f:2f", 2, "--range takes FROM:TO" },
	{ "--report r --range 60:", 1,
	  "selects nothing: r runs from 0.000 to" },
	{ "--convert r -o t.json --range 60:", 1, "selects nothing" },
	{ "--report r --range 9f:", 1, "r has frames 2 to 5" },
	{ "--replay r --range 1:2", 2, "--range has no effect with --replay" },
	{ "--convert r -o t.tracy --range 0:1 --capture-tool sh", 2,
	  "do not work with tracy-capture" },
	{ "--runs 2 --backend capture true", 2, "do not work with" },
	{ "--runs 2 --attach", 2, "--runs needs a command" },
	{ "--report r --fail-over 5", 2, "needs a --baseline" },
	{ "--report r --csv - --json -", 2, "only one of --json" },
	{ "--csv - true", 2, "the command has stdout" },
	{ "--report r --csv r", 1, "r is the recording" },
	{ "--baseline typo true", 1, "cannot read typo" },
	{ "--report r --html no/h", 1, "cannot create no/h" },
	{ "--report r --baseline r --range 0:0.0001", 1, "has no zones" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	copy_recording();
	assert_refused("tracy-capture-run", &refusals[row]);
}
