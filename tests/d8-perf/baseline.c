/* --runs, and comparing with --baseline. lib/profile-diff.c tests the
 * statistics. */
#include "tests/support/test.h"

#define RECORD "d8-perf --backend builtin --skip-pprof" LOW_RATE

const char *suite_prepare(void)
{
	return suite_need_perf();
}

/* A program in which "changed" does this many times the work of "steady". */
static void write_program(const char *folder, int blank_lines, int work)
{
	shell("mkdir -p %s; { seq %d | tr -dc '\\n'; echo '"
	      "function steady() { let s = 0; for (let i = 0; i < 2e7; i++) s = (s + i) %% 1009; }\n"
	      "function changed() { let s = 0; for (let i = 0; i < %d * 2e7; i++) s = (s + i) %% 1013; }\n"
	      "steady(); changed();'; } >%s/app.js",
	      folder, blank_lines, work, folder);
}

TEST(slower_function_is_found_although_its_line_and_folder_moved)
{
	write_program("v1", 0, 1);
	write_program("v2", 9, 8);
	shell(RECORD "--runs 5 --perf-data-dir old --json j node v1/app.js");
	assert_same(
		shell("ls old | grep -c 'run[1-5].perf.data$'; ls old | grep -c html;"
		      "jq -c '[.report.runs, (.recordings | length), .comparison]' j"),
		"5\n1\n[5,5,null]");

	const struct run *r = run(
		RECORD
		"--runs 5 --perf-data-dir new --baseline old --fail-over 50 node v2/app.js");

	assert_status(r, STATUS_OVER);
	assert_has(r->err, "Slower: ");
	r = run("d8-perf --report new --baseline old --json j --html diff.html");
	assert_status(r, 0);
	assert_has(r->out, "slower  changed  ");
	assert_same(
		shell("jq -c '.comparison | [.verdict, .noise_known, .old_runs, .new_runs, "
		      "(.functions[0] | .name, .verdict, .line, .old_s > 0)]' j"),
		"[\"slower\",true,5,5,\"changed\",\"slower\",11,true]");
	shell("grep -q '\"baselines\": .[^]]' diff.html");
	assert_status(
		run("d8-perf --report new --baseline old --fail-over 5000"), 0);
	r = run("d8-perf --report old --baseline new --fail-over 0 --thread main");
	assert_status(r, 0);
	assert_has(r->out, "Faster: ");
}

TEST(folder_stands_for_its_latest_runs_less_one_that_failed)
{
	shell(RECORD
	      "--perf-data-dir out node -e 0; for file in out/d8_*; do mv $file out/d8_0${file#out/d8_}; done");

	const struct run *r = run(
		RECORD
		"--runs 5 --perf-data-dir out --json j node -e "
		"'const fs = require(`fs`); fs.appendFileSync(`n`, `x`); process.exitCode = fs.statSync(`n`).size < 3 ? 0 : 7'");

	assert_status(r, 7);
	assert_has(r->err, "run 3 of 5 failed or was interrupted");
	assert_same(shell("cat n; jq -c '[.report.runs, .partial]' j"),
		    "xxx[2,true]");
	r = run("d8-perf --report out --json j");
	assert_status(r, 0);
	assert_has(r->err, "run3.perf.data is left out");
	assert_same(shell("jq -r '.recordings[]' j | grep -o 'run.\\.perf'"),
		    "run1.perf\nrun2.perf");
}

#define LINTER "node -e 'process.exitCode = 4'"

TEST(ignore_failure_accepts_an_exit_status_but_not_a_signal)
{
	const struct run *r = run(RECORD "--runs 2 " LINTER);

	assert_status(r, 4);
	assert_has(
		r->err,
		"if exit status 4 is normal for the command, add --ignore-failure");
	assert_status(run(RECORD "--runs 2 --ignore-failure --json j " LINTER),
		      0);
	assert_same(
		shell("jq -c '[.report.runs, .partial, .workload.exit_status]' j"),
		"[2,false,4]");
	r = run(RECORD
		"--runs 2 --ignore-failure node -e 'process.kill(process.pid, 9)'");
	assert_status(r, STATUS_SIGNAL + SIGKILL);
	assert_has(r->err, "run 1 of 2 failed");
	assert_lacks(r->err, "add --ignore-failure");
}

TEST(program_that_fails_early_is_not_called_faster)
{
	write_program(".", 0, 8);
	shell(RECORD "--perf-data-dir old node app.js");

	const struct run *r =
		run(RECORD "--baseline old --fail-over 5 --markdown m " LINTER);

	assert_status(r, 4);
	assert_has(r->err, "Inconclusive: ");
	assert_has(shell("cat m"), "The limit of 5% could not be checked");
}

/* The first run executes the obstacle, which keeps the second from starting. */
static const struct {
	const char *name, *obstacle, *expected;
} failed_starts[] = {
	{ "no command", "rm once", "[1,false,127]" },
	{ "no folder", "rm -r new", "[1,false,1]" },
};

TEST_ROWS(run_that_cannot_start_makes_the_comparison_incomplete, failed_starts)
{
	write_program(".", 0, 1);
	shell(RECORD "--perf-data-dir old node app.js");
	shell("printf '#!/bin/sh\\n%s; exec node app.js' >once; chmod +x once",
	      failed_starts[row].obstacle);
	run(RECORD
	    "--runs 3 --perf-data-dir new --baseline old --json j ./once");
	assert_same(
		shell("jq -c '[.report.runs, .comparison.all_judged, .exit_status]' j"),
		failed_starts[row].expected);
}

TEST(stop_request_ends_the_runs_and_keeps_the_report)
{
	struct run *r =
		start(RECORD "--runs 3 --perf-data-dir out --json j node -e "
			     "'require(`fs`).writeSync(1, `up`); for (;;);'");

	await(r, "up");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
	assert_same(
		shell("jq -c '[.report.runs, .partial]' j; ls out | grep -c perf.data"),
		"[1,true]\n1");
}

TEST(one_run_a_side_says_that_the_noise_is_unknown)
{
	shell("printf 'a;b 1000\\na 1000\\n' >old.folded; printf 'a;b 3000\\na 1020\\n' >new.folded");

	const struct run *r = run(
		"d8-perf --report new.folded --baseline old.folded --quiet --json j");

	assert_status(r, 0);
	assert_has(r->err, "the noise between runs is unknown");
	assert_same(
		shell("jq -c '.comparison | [.noise_known, (.functions[] | [.name, .verdict, .new_count])]' j"),
		"[false,[\"b\",\"slower\",3000],[\"a\",\"same\",1020]]");
}

static const struct refusal refusals[] = {
	{ "--report a.folded --fail-over 5", 2,
	  "--fail-over needs a --baseline" },
	{ "--report a.folded --runs 2", 2,
	  "--runs has no effect with --report" },
	{ "--runs 0 node", 2, "--runs takes a whole number from 1" },
	{ "--html - node", 2, "each output needs a file" },
	{ "--report a.folded --html - --json -", 2, "can write to stdout" },
	{ "--report a.folded --baseline missing", 1, "cannot read missing" },
	{ "--quiet --baseline missing node -e 'console.log(1)'", 1,
	  "cannot read missing" },
	{ "--report a.folded --baseline b.folded --html b.folded", 1,
	  "b.folded is the recording" },
};

TEST_ROWS_BY(bad_comparison_is_refused, refusals, arguments)
{
	shell("echo a 1 | tee a.folded >b.folded");
	assert_refused("d8-perf", &refusals[row]);
}
