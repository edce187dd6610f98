/*
 * tp-bench's four runs and their failures, with the fake Perfetto of
 * fakes/perfetto. The fake shell runs the trace as a script for the puppet, and
 * every fake logs its call in ./calls. real/perfetto.c uses the real Perfetto.
 */
#include "tests/support/test.h"

/* Puppet scripts. "read" waits for the end of stdin, as the real shell does. */
#define PRINT_LOAD_LINE "warn 'Trace loaded: 3.00 MB in 1.50s (2.0 MB/s)' "
#define LOAD_NORMALLY "allocate 8 " PRINT_LOAD_LINE "read"
#define HANG_IN_HEAP_RUNS                                                      \
	"exec sh -c '[ -z $LD_PRELOAD ] || exec puppet pause; exec puppet \"$@\"' - "

#define BENCH_WITH_HEAP "tp-bench --out out --result r --result-prefix p_ "

/* Create the build folder ./out, and ./trace with this script. */
static void make_build_and_trace(const char *script)
{
	shell("mkdir out; cp $TESTS/fakes/perfetto/* out");
	shell("cp $TESTS/../build/tests/workloads/libempty.so out/libheapprofd_glibc_preload.so");
	write_file("trace", script, strlen(script));
}

TEST(four_runs_have_the_scripts_output_and_calls)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("FAKE_MARK=kept TRACE_PROCESSOR_SORT_ONLY=1 " BENCH_WITH_HEAP
	      "--json j trace >report");
	assert_same(shell("sed -E 's/8\\.[0-9]+MB/8.xMB/; /^$/,$d' report"),
		    "Heap profile dump at max\n"
		    "Heap profile dump at resting\n"
		    "Regular run\n"
		    "Time taken: 1.50s, Memory: 8.xMB\n"
		    "Only sort run\n"
		    "Time taken: 1.50s");
	/* Lines 4 to 6 are the second heap run. An @ marks an abstract socket.
	 */
	assert_same(
		shell("sed -n '1,3p; 7,$p' calls"),
		"traced @\nperfetto @\n"
		"shell --no-ftrace-raw trace sort=no mmap=1 mark=kept preload=libheapprofd_glibc_preload.so\n"
		"shell --no-ftrace-raw trace sort=no mmap=1 mark=kept preload=\n"
		"shell --no-ftrace-raw trace sort=1 mmap=1 mark=kept preload=");
	/* The fake perfetto saves its configuration as the profile. */
	assert_same(shell("grep -c 'dump_at_max: true' r/* || :"),
		    "r/p_max:1\nr/p_rest:0");
	assert_has(shell("cat r/p_rest"), "sampling_interval_bytes: 1\n");
	assert_same(
		shell("jq -r '.runs[] | .kind + \" \" + .status' j | xargs"),
		"heap_max ok heap_rest ok regular ok sort_only ok");
	assert_same(shell("jq .partial j"), "false");
	assert_same(shell("jq '.runs[2].anonymous_bytes / 1048576' j"),
		    shell("sed -n 's/.*Memory: \\(.*\\)MB/\\1/p' report"));
}

TEST(options_reach_the_programs)
{
	make_build_and_trace("say to-stdout " LOAD_NORMALLY);

	const struct run *r =
		run("env FAKE_NEW=1 " BENCH_WITH_HEAP
		    "trace --ftrace --heap-interval 4096 --verbose");

	assert_status(r, 0);
	assert_has(r->out, "to-stdout");
	assert_has(r->err, "Trace loaded: 3.00 MB");
	assert_has(shell("cat r/p_max"), "sampling_interval_bytes: 4096\n");
	assert_has(shell("tail -n 1 calls"),
		   "shell --dev --dev-flag drop-after-sort=true trace sort=1 ");
	assert_same(shell("grep -c -e --dev calls"), "1");
}

TEST(json_on_stdout_moves_the_report_to_stderr)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("tp-bench --out out --no-heap --json - trace >j 2>report");
	assert_same(shell("jq -c '[.runs[].load_s]' j"), "[null,null,1.5,1.5]");
	assert_same(shell("head -n 1 report"), "Regular run");
}

static const struct {
	const char *name, *preparation, *command, *warning;
} skips[] = {
	{ "no --result", ":", "tp-bench --out out",
	  "they need --result and --result-prefix" },
	{ "no preload library", "rm out/*.so", BENCH_WITH_HEAP,
	  "has no libheapprofd_glibc_preload.so" },
	{ "no traced", "rm out/traced", BENCH_WITH_HEAP, "has no traced" },
};

TEST_ROWS(impossible_heap_runs_are_skipped, skips)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("%s", skips[row].preparation);

	const struct run *r =
		run("%s --quiet --json j trace", skips[row].command);

	assert_status(r, 0);
	assert_has(r->err, "the heap runs are skipped");
	assert_has(r->err, skips[row].warning);
	assert_has(shell("jq -r 'select(.partial).partial_reasons[]' j"),
		   skips[row].warning);
	assert_lacks(r->out, "Heap");
	assert_has(r->out, "Only sort run\nTime taken");
	ck_assert_msg(access("r", F_OK), "the result folder was created");
}

TEST(tracebox_is_used_and_the_folder_may_have_spaces)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("mv out/traced out/perfetto .");
	shell("printf '#!/bin/sh\\nexec ./\"$@\"' >out/tracebox; chmod +x out/tracebox");
	shell("mv out 'o u:t'");
	assert_status(
		run("tp-bench --out 'o u:t' --result r --result-prefix sub/ trace"),
		0);
	assert_same(shell("echo r/sub/*"), "r/sub/max r/sub/rest");
}

TEST(several_traces_get_profiles_of_their_own)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("mkdir sub; cp trace sub; cp trace other");
	shell(BENCH_WITH_HEAP "trace other sub/trace");
	assert_same(
		shell("ls r | xargs"),
		"p_other_max p_other_rest p_trace_1_max p_trace_1_rest p_trace_3_max p_trace_3_rest");
}

/* The words that v58.2 takes for a subcommand, an option or a URL. */
static const struct {
	const char *name;
} special_words[] = {
	{ "bundle" },
	{ "convert" },
	{ "export" },
	{ "help" },
	{ "interactive" },
	{ "metrics" },
	{ "query" },
	{ "server" },
	{ "summarize" },
	{ "util" },
	{ "--httpd" },
	{ "-q" },
	{ "http://host/trace" },
};

TEST_ROWS(trace_is_the_last_argument_and_an_absolute_path, special_words)
{
	const char *name = special_words[row].name;

	make_build_and_trace(LOAD_NORMALLY);
	shell("mkdir -p http:/host; mv trace ./%s", name);
	/* Wrap the fake shell in a script that logs its arguments unchanged. */
	shell("mv out/trace_processor_shell fake");
	shell("printf '#!/bin/sh\\necho \"$@\" >>arguments; exec ./fake \"$@\"' >out/trace_processor_shell; chmod +x out/*");
	assert_status(run("tp-bench --out out --no-heap -- %s", name), 0);
	assert_same(shell("grep -v -e --version arguments | uniq"),
		    shell("echo --no-ftrace-raw $(pwd -P)/%s", name));
}

static const struct {
	const char *name, *pause_when;
} overlaps[] = {
	{ "during the first heap run", "[ ! -e r/p_max ]" },
	{ "during the second heap run", "[ -e r/p_max ]" },
	{ "after both heap runs", "[ -e r/p_rest ]" },
};

TEST_ROWS(second_bench_cannot_take_the_profiles_of_the_first, overlaps)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("cat >pausing <<'EOF'\n"
	      "exec sh -c '%s && exec puppet warn paused pause; exec puppet \"$@\"' - " LOAD_NORMALLY
	      "\nEOF",
	      overlaps[row].pause_when);

	struct run *first = start(BENCH_WITH_HEAP "--verbose pausing");

	await(first, "paused");

	/* The interval of 777 would show in any profile that this one saved. */
	const struct run *second =
		run(BENCH_WITH_HEAP "--heap-interval 777 trace");

	assert_status(second, 1);
	assert_has(second->err, "r/p_max is in use by another tp-bench");
	assert_same(second->out, "");
	assert_same(shell("cat r/* | grep -c 777 || :"), "0");

	/* Other names are free now, and these are free after the first exits.
	 */
	assert_status(run(BENCH_WITH_HEAP "--result-prefix other_ trace"), 0);
	kill(first->pid, SIGTERM);
	ck_assert_int_eq(finish(first), -SIGTERM);
	assert_status(run(BENCH_WITH_HEAP "trace"), 0);
}

TEST(profile_replaces_no_trace_and_no_other_profile)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("mkdir r sub; cp trace r/p_max; cp trace sub; cp trace trace_1");
	assert_refused(BENCH_WITH_HEAP,
		       &(struct refusal){ "r/p_max", 1,
					  "r/p_max would replace the trace" });
	assert_refused(
		BENCH_WITH_HEAP,
		&(struct refusal){
			"trace sub/trace trace_1", 1,
			"p_trace_1_max would be the profile of two traces" });
}

TEST(failed_run_keeps_a_profile_behind_a_link)
{
	make_build_and_trace(LOAD_NORMALLY);
	shell("mkdir r; echo earlier >target; ln -s ../target r/p_max");
	assert_status(run("env FAKE_PERFETTO=empty " BENCH_WITH_HEAP "trace"),
		      1);
	assert_same(shell("cat r/p_max"), "earlier");
}

TEST(profile_is_saved_elsewhere_if_its_folder_is_deleted)
{
	/* The fake perfetto has saved the profile once the shell's stdin ends.
	 */
	make_build_and_trace(LOAD_NORMALLY
			     " exec sh -c '[ ! -e r/p_rest.part ] || rm -r r'");
	assert_status(run(BENCH_WITH_HEAP "--json j trace"), 0);
	assert_same(shell("jq -r '.runs[1].profile' j"),
		    shell("echo $(pwd -P)/p_rest"));
	assert_has(shell("cat p_rest"), "heapprofd_config");
}

TEST(heap_runs_need_no_subreaper)
{
	make_build_and_trace(LOAD_NORMALLY);
	assert_status(
		run("puppet filter no-subreaper exec " BENCH_WITH_HEAP "trace"),
		0);
	assert_has(shell("cat r/p_rest"), "heapprofd_config");
	await_orphans();
}

#define ONLY_FIRST_RUN_IS_TRIED "failed skipped skipped skipped"
#define ALL_RUNS_FAIL "failed failed failed failed"
#define HEAP_RUNS_FAIL "failed failed ok ok"

static const struct {
	const char *name, *fake_mode, *script, *message, *statuses;
	int timeout;
} failures[] = {
	{ "corrupt trace", "", "warn 'probably corrupt' exit 1",
	  "status 1 without loading the trace\n  | probably corrupt",
	  ONLY_FIRST_RUN_IS_TRIED },
	{ "shell exits 0 without loading", "", "exit 0",
	  "status 0 without loading", ONLY_FIRST_RUN_IS_TRIED },
	{ "shell older than v22", "",
	  "warn 'Trace loaded: 3.00 MB (2.0 MB/s)' read", "from v22 on",
	  ONLY_FIRST_RUN_IS_TRIED },
	{ "shell is killed", "", "raise KILL", "killed by signal 9",
	  ALL_RUNS_FAIL },
	{ "shell fails after loading", "", LOAD_NORMALLY " exit 3",
	  "status 3 after loading", ALL_RUNS_FAIL },
	{ "shell hangs", "", "daemon pause end pause", "timed out after 1 s",
	  ALL_RUNS_FAIL, .timeout = 1 },
	{ "traced does not start", "no-service", LOAD_NORMALLY,
	  "traced exited with status 1 before it was ready\n  | Failed to start",
	  HEAP_RUNS_FAIL },
	{ "session does not start", "no-session", LOAD_NORMALLY,
	  "without starting a tracing session", HEAP_RUNS_FAIL },
	{ "traced dies during the load", "service-dies",
	  HANG_IN_HEAP_RUNS LOAD_NORMALLY, "traced exited with status 4",
	  HEAP_RUNS_FAIL },
	{ "profile is empty", "empty", LOAD_NORMALLY, "is empty",
	  HEAP_RUNS_FAIL },
	{ "profile is truncated", "cut", LOAD_NORMALLY, "is cut short",
	  HEAP_RUNS_FAIL },
};

TEST_ROWS(failure_is_explained_and_keeps_earlier_profiles, failures)
{
	make_build_and_trace(failures[row].script);
	shell("mkdir r; echo earlier >r/p_max");

	const struct run *r =
		run("env FAKE_PERFETTO=%s " BENCH_WITH_HEAP
		    "--json j --markdown m --timeout %d trace",
		    failures[row].fake_mode, failures[row].timeout);

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
	assert_same(shell("jq -r '.runs[].status' j | xargs"),
		    failures[row].statuses);
	assert_same(shell("jq .partial j"), "true");

	/* The JSON and the Markdown give the same cause as stderr. */
	const char *error =
		shell("jq -er '.runs[0].error | select(length > 20)' j");

	assert_has(r->err, error);
	assert_has(
		shell("tr -d '\\\\' <m | grep -F '**Heap profile dump at max failed:** '"),
		error);
	assert_same(shell("ls r; cat r/*"), "p_max\nearlier");
}

static const struct {
	const char *name, *script;
	int signal;
} stops[] = {
	{ "INT during the load",
	  "ignore INT daemon pause end signal-parent INT pause", SIGINT },
	{ "TERM after the load",
	  PRINT_LOAD_LINE "read signal-parent TERM pause", SIGTERM },
};

TEST_ROWS(stop_removes_partial_files_and_starts_no_more_runs, stops)
{
	make_build_and_trace(stops[row].script);
	assert_status(run(BENCH_WITH_HEAP "trace"), -stops[row].signal);
	assert_same(shell("ls r; grep -c ^shell calls"), "1");
}

static const struct refusal refusals[] = {
	{ "trace", 2, "--out is required" },
	{ "--out out", 2, "give one trace" },
	{ "--out out --res r trace", 2,
	  "could be --result or --result-prefix" },
	{ "--out out --heap-interval 0 trace", 2,
	  "--heap-interval takes a whole number from 1" },
	{ "--out gone trace", 1, "cannot use --out gone" },
	{ "--out . trace", 1, "trace_processor_shell: No such file" },
	{ "--out out gone", 1, "cannot read the trace gone" },
	{ "--out out out", 1, "out is not a plain file" },
	{ "--out out /dev/null", 1, "is not a plain file" },
	{ "--out out --json ./trace trace", 1, "would replace the trace" },
	{ "--out out --result trace --result-prefix p trace", 1,
	  "cannot create the folder" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	make_build_and_trace(LOAD_NORMALLY);
	assert_refused("tp-bench", &refusals[row]);
}
