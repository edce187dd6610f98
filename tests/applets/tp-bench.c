/* tp-bench with a fake Perfetto. real/perfetto.c has the real one. */
#include "tests/support/test.h"

#define LINE "warn 'Trace loaded: 3.00 MB in 1.50s (2.0 MB/s)' "
#define GOOD "allocate 8 " LINE "read"
#define UNLESS_PRELOADED                                                       \
	"exec sh -c '[ -z $LD_PRELOAD ] || exec puppet pause; exec puppet \"$@\"' - "
#define BENCH "tp-bench --out out --result r --result-prefix p_ "

static void make_build(const char *trace)
{
	shell("mkdir out; cp $TESTS/fakes/perfetto/* out; cp $TESTS/../build/tests/workloads/libempty.so out/libheapprofd_glibc_preload.so");
	write_file("trace", trace, strlen(trace));
}

TEST(four_runs_look_like_the_scripts)
{
	make_build(GOOD);
	shell("FAKE_MARK=kept TRACE_PROCESSOR_SORT_ONLY=1 " BENCH
	      "--json j trace >report");
	assert_same(
		shell("sed -E 's/8\\.[0-9]+MB/8.xMB/; /^$/,$d' report"),
		"Heap profile dump at max\nHeap profile dump at resting\nRegular run\n"
		"Time taken: 1.50s, Memory: 8.xMB\nOnly sort run\nTime taken: 1.50s");
	assert_same(
		shell("sed -n '1,3p; 7,$p' calls"),
		"traced @\nperfetto @\n"
		"shell --no-ftrace-raw trace sort=no mmap=1 mark=kept preload=libheapprofd_glibc_preload.so\n"
		"shell --no-ftrace-raw trace sort=no mmap=1 mark=kept preload=\n"
		"shell --no-ftrace-raw trace sort=1 mmap=1 mark=kept preload=");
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
	make_build("say to-stdout " GOOD);

	const struct run *r =
		run("env FAKE_NEW=1 " BENCH
		    "trace --ftrace --heap-interval 4096 --verbose");

	assert_status(r, 0);
	assert_has(r->out, "to-stdout");
	assert_has(r->err, "Trace loaded: 3.00 MB");
	assert_has(shell("cat r/p_max"), "sampling_interval_bytes: 4096\n");
	assert_has(shell("tail -n 1 calls"),
		   "shell --dev --dev-flag drop-after-sort=true trace sort=1 ");
	assert_same(shell("grep -c -e --dev calls"), "1");
}

TEST(json_on_stdout_moves_the_report)
{
	make_build(GOOD);
	assert_same(
		shell("tp-bench --out out --no-heap --json - trace 2>report | jq -c '[.runs[].load_s]'"),
		"[null,null,1.5,1.5]");
	assert_same(shell("head -n 1 report"), "Regular run");
}

static const char *const skips[][3] = {
	{ ":", "tp-bench --out out ",
	  "they need --result and --result-prefix" },
	{ "rm out/*.so", BENCH, "has no libheapprofd_glibc_preload.so" },
	{ "rm out/traced", BENCH, "has no traced" },
};

TEST_EACH(impossible_heap_runs_are_skipped, skips)
{
	make_build(GOOD);
	shell("%s", skips[row][0]);

	const struct run *r = run("%s --quiet --json j trace", skips[row][1]);

	assert_status(r, 0);
	assert_has(r->err, "the heap runs are skipped");
	assert_has(r->err, skips[row][2]);
	assert_has(shell("jq -r 'select(.partial).partial_reasons[]' j"),
		   skips[row][2]);
	assert_lacks(r->out, "Heap");
	assert_has(r->out, "Only sort run\nTime taken");
	ck_assert(access("r", F_OK));
}

TEST(tracebox_serves_and_the_folder_may_have_spaces)
{
	make_build(GOOD);
	shell("mv out/traced out/perfetto .; printf '#!/bin/sh\\nexec ./\"$@\"' >out/tracebox; chmod +x out/tracebox; mv out 'o u:t'");
	assert_status(
		run("tp-bench --out 'o u:t' --result r --result-prefix sub/ trace"),
		0);
	assert_same(shell("echo r/sub/*"), "r/sub/max r/sub/rest");
}

TEST(several_traces_get_profiles_of_their_own)
{
	make_build(GOOD);
	shell("mkdir sub; cp trace sub; cp trace other;" BENCH
	      "trace other sub/trace");
	assert_same(
		shell("ls r | xargs"),
		"p_other_max p_other_rest p_trace_1_max p_trace_1_rest p_trace_3_max p_trace_3_rest");
}

/* The words that v58.2 takes for a subcommand, an option or a URL. */
static const char *const special_names[] = {
	"bundle",
	"convert",
	"export",
	"help",
	"interactive",
	"metrics",
	"query",
	"server",
	"summarize",
	"util",
	"--httpd",
	"-q",
	"http://host/trace",
};

TEST_EACH(trace_is_the_last_argument_and_an_absolute_path, special_names)
{
	const char *name = special_names[row];

	make_build(GOOD);
	shell("mkdir -p http:/host; mv trace ./%s; mv out/trace_processor_shell fake",
	      name);
	shell("printf '#!/bin/sh\necho \"$@\" >>arguments; exec ./fake \"$@\"' >out/trace_processor_shell; chmod +x out/*");
	assert_status(run("tp-bench --out out --no-heap -- %s", name), 0);
	assert_same(shell("grep -v -e --version arguments | uniq"),
		    shell("echo --no-ftrace-raw $(pwd -P)/%s", name));
}

static const struct {
	const char *name, *pause_when;
} overlaps[] = {
	{ "first is writing its first profile", "[ ! -e r/p_max ]" },
	{ "first is writing its second profile", "[ -e r/p_max ]" },
	{ "first has saved both profiles", "[ -e r/p_rest ]" },
};

TEST_EACH(second_bench_cannot_take_the_profiles_of_the_first, overlaps)
{
	make_build(GOOD);
	shell("echo \"exec sh -c '%s && exec puppet warn paused pause; exec puppet \\\"\\$@\\\"' - " GOOD
	      "\" >slow",
	      overlaps[row].pause_when);

	struct run *first = start(BENCH "--verbose slow");

	await(first, "paused");

	const struct run *second = run(BENCH "--heap-interval 777 trace");

	ck_assert_msg(second->status == 1, "%s: status %d", overlaps[row].name,
		      second->status);
	assert_has(second->err, "r/p_max is in use by another tp-bench");
	assert_same(second->out, "");
	assert_same(shell("cat r/* | grep -c 777 || :"), "0");
	assert_status(run(BENCH "--result-prefix other_ trace"), 0);
	kill(first->pid, SIGTERM);
	ck_assert_int_eq(finish(first), -SIGTERM);
	assert_status(run(BENCH "trace"), 0);
}

TEST(profile_replaces_no_trace_and_no_other_profile)
{
	make_build(GOOD);
	shell("mkdir r sub; cp trace r/p_max; cp trace sub; cp trace trace_1");
	assert_refused(BENCH,
		       &(struct refusal){ "r/p_max", 1,
					  "r/p_max would replace the trace" });
	assert_refused(
		BENCH,
		&(struct refusal){
			"trace sub/trace trace_1", 1,
			"p_trace_1_max would be the profile of two traces" });
}

TEST(profile_behind_a_link_is_spared_too)
{
	make_build(GOOD);
	shell("mkdir r; echo earlier >target; ln -s ../target r/p_max");
	assert_status(run("env FAKE_PERFETTO=empty " BENCH "trace"), 1);
	assert_same(shell("cat r/p_max"), "earlier");
}

TEST(heap_runs_need_no_subreaper)
{
	make_build(GOOD);
	assert_status(run("puppet filter no-subreaper exec " BENCH "trace"), 0);
	assert_has(shell("cat r/p_rest"), "heapprofd_config");
	await_orphans();
}

static const struct {
	const char *mode, *trace, *message, *statuses;
} failures[] = {
	{ "", "warn 'probably corrupt' exit 1",
	  "status 1 without loading the trace\n  | probably corrupt",
	  "failed skipped skipped skipped" },
	{ "", "exit 0", "status 0 without loading",
	  "failed skipped skipped skipped" },
	{ "", "warn 'Trace loaded: 3.00 MB (2.0 MB/s)' read", "from v22 on",
	  "failed skipped skipped skipped" },
	{ "", "raise KILL", "killed by signal 9",
	  "failed failed failed failed" },
	{ "", GOOD " exit 3", "status 3 after loading",
	  "failed failed failed failed" },
	{ "", "daemon pause end pause", "timed out after 1 s",
	  "failed failed failed failed" },
	{ "no-service", GOOD,
	  "traced exited with status 1 before it was ready\n  | Failed to start",
	  "failed failed ok ok" },
	{ "no-session", GOOD, "without starting a tracing session",
	  "failed failed ok ok" },
	{ "service-dies", UNLESS_PRELOADED GOOD, "traced exited with status 4",
	  "failed failed ok ok" },
	{ "empty", GOOD, "is empty", "failed failed ok ok" },
	{ "cut", GOOD, "is cut short", "failed failed ok ok" },
};

TEST_EACH(failure_spares_earlier_profiles, failures)
{
	make_build(failures[row].trace);
	shell("mkdir r; echo earlier >r/p_max");

	const struct run *r =
		run("env FAKE_PERFETTO=%s " BENCH
		    "--json j --markdown m --timeout %d trace",
		    failures[row].mode,
		    strstr(failures[row].message, "timed out") ? 1 : 0);

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
	assert_same(shell("jq -r '.runs[].status' j | xargs"),
		    failures[row].statuses);

	const char *error =
		shell("jq -er '.runs[0].error | select(length > 20)' j");

	assert_has(r->err, error);
	assert_same(shell("jq .partial j"), "true");
	assert_has(
		shell("tr -d '\\\\' <m | grep -F '**Heap profile dump at max failed:** '"),
		error);
	assert_same(shell("ls r; cat r/*"), "p_max\nearlier");
}

static const struct {
	const char *trace;
	int signal;
} stops[] = {
	{ "ignore INT daemon pause end signal-parent INT pause", SIGINT },
	{ LINE "read signal-parent TERM pause", SIGTERM },
};

TEST_EACH(stop_removes_partial_files, stops)
{
	make_build(stops[row].trace);
	assert_status(run(BENCH "trace"), -stops[row].signal);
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

TEST_EACH(bad_input_is_refused, refusals)
{
	make_build(GOOD);
	assert_refused("tp-bench", &refusals[row]);
}
