/* tp-bench's repeats, comparisons and exports, with the puppet as the shell. */
#include "tests/support/test.h"

#define COMPARE_BUILDS "tp-bench --no-heap --out new --baseline old --json j "
#define SAME "no difference found"

/* In a shell's script: how many loads there have been, this one included. */
#define LOAD_NUMBER "$(wc -l <order)"

/*
 * Create ./trace, and a build folder whose shell runs the puppet's verbs and
 * then reports a load time. Both may use sh's substitutions. Each load adds
 * the folder's name to ./order, with a 1 after it in sort-only mode. The shell
 * rejects the sort-only flags, and a trace called "bad".
 */
static void make_build(const char *folder, const char *seconds,
		       const char *verbs)
{
	shell("mkdir %s; head -c 3000000 /dev/zero >trace", folder);
	shell("cat >%s/trace_processor_shell <<'EOF'\n"
	      "#!/bin/sh\n"
	      "case $* in\n"
	      "--version) exec echo Perfetto %s;;\n"
	      "*--version | */bad*) exit 1;;\n"
	      "esac\n"
	      "echo %s$TRACE_PROCESSOR_SORT_ONLY >>order\n"
	      "exec puppet %s warn \"Trace loaded: 3.00 MB in %ss\" read\n"
	      "EOF",
	      folder, folder, folder, verbs, seconds);
	shell("chmod +x %s/trace_processor_shell", folder);
}

/* The baseline takes 1.00 s and allocates 50 MiB. */
static const struct {
	const char *name, *seconds, *verbs;
	const char *verdicts; /* on load time, throughput and peak memory */
	int fail_over, status;
} changes[] = {
	{ "slower, over the limit", "1.10", "allocate 50",
	  "worse, worse, " SAME, 9, 3 },
	{ "larger, over the limit", "1.00", "allocate 60",
	  SAME ", " SAME ", worse", 15, 3 },
	{ "faster and smaller", "0.90", "allocate 40", "better, better, better",
	  50, 0 },
	{ "slower, within the limit", "1.10", "allocate 50",
	  "worse, worse, " SAME, 50, 0 },
	{ "slower by one rounding step", "1.01", "allocate 50",
	  SAME ", " SAME ", " SAME, 50, 0 },
};

TEST_ROWS(change_gets_its_verdict, changes)
{
	make_build("old", "1.00", "allocate 50");
	make_build("new", changes[row].seconds, changes[row].verbs);
	assert_status(run(COMPARE_BUILDS "--fail-over %d trace",
			  changes[row].fail_over),
		      changes[row].status);
	assert_same(
		shell("jq -r '.traces[0].out.regular | [.load_s, .throughput_bytes_per_s, .peak_rss_bytes] | "
		      "map(.verdict) | join(\", \")' j"),
		changes[row].verdicts);
	/* Two skipped heap runs, and ten runs of two kinds with two builds. */
	assert_same(
		shell("jq -c '[.shell_version, .baseline_shell_version, (.runs | length), .machine.processors > 0]' j"),
		"[\"Perfetto new\",\"Perfetto old\",42,true]");
}

TEST(tables_have_the_verdicts_of_every_applet)
{
	make_build("old", "1.00", "");
	make_build("new", "2.00", "");
	assert_same(
		shell(COMPARE_BUILDS
		      "--runs 3 trace | awk '/^Load time.* [a-z]+ *$/ && / 2.000 / { print $NF }'"),
		"slower\nslower");
}

TEST(markdown_of_a_comparison_has_one_table_and_the_failed_traces)
{
	make_build("old", "1.00", "");
	make_build("new", "2.00", "");
	shell("cp trace other; cp trace bad");
	assert_status(
		run(COMPARE_BUILDS "--runs 3 --markdown m trace bad other"), 1);
	assert_same(shell("grep -c '^|---' m"), "1");
	assert_has(shell("cat m"),
		   "| +100.0% | 1.00 s | 2.00 s | `load time of other` |");
	assert_same(shell("sed -n 's|^## .*/||p' m"), "bad`");
}

TEST(builds_take_turns_and_warm_up_first)
{
	make_build("old", "1.00", "");
	make_build("new", "1.00", "");
	shell(COMPARE_BUILDS "--runs 3 trace");
	assert_same(
		shell("xargs <order"),
		"new old old new new old old new new1 old1 old1 new1 new1 old1 old1 new1");
	assert_same(shell("jq .traces[0].baseline.sort_only.cpu_s.runs j"),
		    "3");
}

TEST(repeats_are_summarised_in_every_format)
{
	/* A warm-up, five regular loads with one outlier, six sort-only loads.
	 */
	shell("printf '%%s\\n' 7.00 1.00 1.02 1.01 1.03 2.94 0.50 0.50 0.50 0.50 0.50 0.50 >times");
	make_build("new", "$(sed -n " LOAD_NUMBER "p times)", "");
	shell("cp trace '=a|b'");

	const struct run *r = run(
		"tp-bench --no-heap --out new --runs 5 --warmup 1 --csv c --markdown m '=a|b'");

	assert_status(r, 0);
	assert_has(r->out, "Regular run\nTime taken: 1.02s, Memory: ");
	assert_has(
		r->out,
		"Load time          1.02 s     1.40 s     1.07 s     861 ms     1.00 s     2.94 s\n");
	assert_has(r->out, "Sorting takes 49% of the time.");
	assert_has(r->err, "outliers among the 5 regular runs: ");
	assert_has(shell("head -n 2 c | cut -d, -f2-7,9,10,13"),
		   "build,kind,figure,runs,median,mean,min,max,outliers\n"
		   "out,regular,load_s,5,1.02,1.4,1,2.94,1");
	assert_has(shell("cat m"), "/=a|b`\n\n| Regular x5     |     Median |");
}

TEST(bad_trace_does_not_lose_the_others)
{
	make_build("new", "1.00", "");
	shell("cp trace bad");

	const struct run *r =
		run("tp-bench --no-heap --out new --json j gone bad trace");

	assert_status(r, 1);
	assert_has(r->out, "/trace\nRegular run\nTime taken: 1.00s");
	assert_same(
		shell("jq -c '[.traces[] | [.failed, .out.regular.throughput_bytes_per_s.median]]' j"),
		"[[true,null],[true,null],[false,3000000]]");
}

TEST(memory_agrees_with_proc_and_gnu_time)
{
	make_build("new", "1.00", "allocate 100");
	shell("tp-bench --no-heap --out new --json j trace");
	/* Run the shell under time(1). Its stdin ends once /proc has been read.
	 */
	shell("{ until grep -qs loaded said; do sleep 0.01; done;"
	      "  awk '/RssAnon/ { print $2 }' /proc/$(cat pid)/status >anon; :; } |"
	      "env time -f %%M -o peak sh -c 'echo $$ >pid; exec new/trace_processor_shell trace' 2>said");
	assert_same(
		shell("jq -c --argjson anon $(cat anon) --argjson peak $(cat peak) '.runs[2] | "
		      "[.anonymous_bytes / $anon, .peak_rss_bytes / $peak] | map(. / 1024 - 1 | fabs < 0.01)' j"),
		"[true,true]");
}

TEST(plot_rises_when_the_shell_allocates)
{
	make_build("new", "1.00",
		   "allocate 20 sleep 500 allocate 60 sleep 500");
	/* Reduce each stretch of spaces to _, and each stretch of blocks to X.
	 */
	shell("tp-bench --no-heap --out new trace | sed -n 's/.*MiB |//p' | sed 's/  */_/g; s/[^_][^_]*/X/g' >plot");
	assert_same(shell("head -n 1 plot"), "_X");
	/* The first reading may come before the first allocation. */
	assert_same(shell("tail -n 1 plot | sed 's/^_//'"), "X");
}

TEST(killed_shell_has_its_memory_on_stderr)
{
	make_build("new", "1.00", "allocate 30 sleep 500 raise KILL");
	assert_has(run("tp-bench --no-heap --out new trace")->err,
		   "the shell had 30.");
	assert_has(
		run("tp-bench --no-heap --out new --quiet trace")->err,
		"at its peak; unless someone killed it, it ran out of memory");
}

TEST(killed_shell_has_its_signal_and_memory_in_the_exports)
{
	make_build("old", "1.00",
		   "allocate 30 warn dying sleep 500 raise KILL");
	make_build("new", "1.00", "");
	assert_status(run(COMPARE_BUILDS "--markdown m trace gone"), 1);
	shell("jq 'first(.runs[] | select(.status == \"failed\"))' j >failed");
	assert_same(
		shell("jq -c '[.build, .signal, .exit_status, .timed_out, .last_output]' failed"),
		"[\"baseline\",9,null,false,\"dying\"]");
	assert_same(
		shell("jq -c '[.last_rss_bytes, .peak_rss_bytes | . / 1048576 | . >= 30 and . < 40]' failed"),
		"[true,true]");
	assert_has(shell("jq -r '.traces[1].error' j"),
		   "cannot read the trace gone");

	const char *markdown = shell("cat m");

	assert_has(
		markdown,
		"**Regular run failed in the baseline:** `the baseline's trace_processor_shell was killed by signal 9");
	assert_has(markdown, "Memory: `the shell had 30.");
	assert_has(markdown, "Last output: `dying`");
	assert_has(markdown,
		   "**No run was made:** `cannot read the trace gone");
}

/* How far the kernel's peak lags depends on the size, so each load differs. */
#define ALLOCATE_MORE_EACH_TIME "allocate $((20 + " LOAD_NUMBER "))"

TEST(peak_memory_is_never_below_resting_memory)
{
	make_build("new", "1.00", ALLOCATE_MORE_EACH_TIME);
	shell("tp-bench --no-heap --out new --runs 5 --json j trace");
	assert_same(
		shell("jq -c '[.runs[2:][] | .peak_rss_bytes >= .anonymous_bytes] | unique' j"),
		"[true]");
}

TEST(peak_memory_is_never_below_the_last_reading)
{
	make_build("new", "1.00",
		   ALLOCATE_MORE_EACH_TIME " sleep 200 raise KILL");
	shell("! tp-bench --no-heap --out new trace trace trace 2>errors");
	shell("sed -n 's/.* had \\(.*\\) MiB resident.* and \\(.*\\) MiB at.*/\\1 \\2/p' errors >last-and-peak");
	assert_same(shell("awk '{ print $1 <= $2 }' last-and-peak | xargs"),
		    "1 1 1 1 1 1");
}

static const struct {
	const char *name, *seconds, *verbs, *preparation, *warning;
} warnings[] = {
	{ "empty trace", "1.00", "", ": >trace", "the trace is empty" },
	{ "load time of 0", "0.00", "", ":",
	  "the regular run is too short for the shell's two decimals" },
	{ "sort-only run is as large", "1.00", "allocate 20", ":",
	  "the shell may have ignored that mode" },
	/* So it is with Perfetto v25 and a trace in its own format. */
	{ "sort-only run is as large but takes half the time",
	  "$((2 - ${TRACE_PROCESSOR_SORT_ONLY:-0})).00", "allocate 20", ":",
	  NULL },
	{ "sort-only run is smaller", "1.00",
	  "allocate $((20 - 15 * ${TRACE_PROCESSOR_SORT_ONLY:-0}))", ":",
	  NULL },
};

TEST_ROWS(only_a_misleading_result_gets_a_warning, warnings)
{
	make_build("new", warnings[row].seconds, warnings[row].verbs);
	shell("%s", warnings[row].preparation);

	const struct run *r =
		run("tp-bench --no-heap --out new --json j trace");

	assert_status(r, 0);
	if (warnings[row].warning)
		assert_has(r->err, warnings[row].warning);
	else
		assert_same(r->err, "");
	assert_same(
		shell("jq '.traces[0].out.regular.throughput_bytes_per_s.median | isinfinite or . == null' j"),
		"false");
}

TEST(progress_has_the_time_left_and_a_stop_keeps_the_runs)
{
	make_build("new", "1.00", "sleep 50");

	struct run *r = start_on_terminal(
		"env TERM=xterm tp-bench --no-heap --out new --runs 1000 --json j trace");

	await(r, "4 of 1000: loading trace; about ");
	type(r, "\003");
	ck_assert_int_eq(finish(r), -SIGINT);
	assert_same(shell("jq '.traces[0].out.regular.load_s.runs >= 3' j"),
		    "true");
}

/* On one processor, the shell may run before tp-bench returns from fork. */
TEST(wall_time_covers_the_whole_load)
{
	make_build("new", "1.00", "sleep 5");
	keep_to_one_cpu();
	shell("tp-bench --no-heap --out new --runs 40 --json j trace");
	assert_same(shell("jq '[.runs[2:][].wall_s] | min >= 0.005' j"),
		    "true");
}

TEST(stopped_run_is_skipped_and_not_failed)
{
	make_build("new", "1.00",
		   "${TRACE_PROCESSOR_SORT_ONLY:+signal-parent TERM pause}");
	assert_status(
		run("tp-bench --no-heap --out new --json j --markdown m trace"),
		-SIGTERM);
	assert_same(
		shell("jq -c '[.runs[2:][].status, .traces[0].failed, .partial]' j"),
		"[\"ok\",\"skipped\",false,true]");
	assert_same(shell("grep '^[*]' m"),
		    "**Stopped before all runs were made.**");
}

TEST(markdown_escapes_any_bytes_in_a_name)
{
	make_build("new", "1.00", "");
	shell("cp trace \"$(printf 'odd\\303\\251\\377\\302\\233\\n*')\"");
	shell("tp-bench --no-heap --out new --markdown m odd*");
	assert_has(shell("cat m"), "/odd\303\251\\xff\\xc2\\x9b\\x0a*`\n");
}

TEST(fail_over_warns_when_noise_hides_a_change)
{
	make_build("old", "1.00", "");
	/* One regular load is far slower than the rest. */
	make_build("new",
		   "$(test " LOAD_NUMBER " = 4 && echo 2.10 || echo 1.10)", "");

	const char *err = run(COMPARE_BUILDS "--fail-over 10 trace")->err;

	assert_has(
		err,
		"warning: load time of trace is inconclusive: +20.0% is over");
	assert_lacks(err, "sort-only load time");
}

static const struct refusal refusals[] = {
	{ "--baseline gone trace", 1, "cannot use --baseline gone" },
	{ "--baseline new --runs 1 trace", 2, "needs --runs 2" },
	{ "--fail-over 5 trace", 2, "needs a --baseline" },
	{ "--runs 0 trace", 2, "from 1 to 1000" },
	{ "--csv - --markdown - trace", 2, "only one of" },
	{ "--csv trace trace", 1, "would replace the trace" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	make_build("new", "1.00", "");
	assert_refused("tp-bench --no-heap --out new", &refusals[row]);
}
