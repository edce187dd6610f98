/* tp-bench with the real Perfetto, built in $PERFETTO_OUT. */
#include "tests/support/test.h"

#define BENCH_WITH_HEAP                                                        \
	"tp-bench --out \"$PERFETTO_OUT\" --result r --result-prefix p_ --json j "

const char *suite_prepare(void)
{
	return getenv("PERFETTO_OUT")
		       ? NULL
		       : suite_optional("PERFETTO_OUT is not set");
}

/* Write ./trace in Chrome's JSON format, which the shell can load. */
static void make_trace(int slices)
{
	shell("jq -cn '[range(%d) | {name: \"slice\", ph: \"X\", pid: 1, tid: 1, ts: (. * 10), dur: 5}]' >trace",
	      slices);
}

static const struct {
	const char *name, *option;
} intervals[] = {
	{ "every allocation", "" },
	{ "sampled allocations", "--heap-interval 4096" },
};

TEST_ROWS(all_four_runs_complete, intervals)
{
	make_trace(2000);
	assert_status(run(BENCH_WITH_HEAP "%s trace", intervals[row].option),
		      0);
	assert_lacks(shell("cat j"), "no allocations");
	assert_same(
		shell("jq -c '[.runs[] | .status == \"ok\" and .anonymous_bytes > 1e6] | unique' j"),
		"[true]");
	/* The real shell loads each profile and finds allocations in it. */
	assert_same(
		shell("echo 'select sum(size) > 1e5 from heap_profile_allocation;' >query;"
		      "for profile in r/*; do echo $profile; \"$PERFETTO_OUT\"/trace_processor_shell -q query $profile | tail -n 1; done | xargs"),
		"r/p_max 1 r/p_rest 1");
}

TEST(profile_with_no_allocations_gets_a_warning)
{
	make_trace(10);
	assert_has(run(BENCH_WITH_HEAP "--heap-interval 4000000000 trace")->err,
		   "p_rest has no allocations");
}

TEST(build_is_compared_with_itself)
{
	make_trace(20000);
	assert_status(
		run(BENCH_WITH_HEAP
		    "--no-heap --baseline \"$PERFETTO_OUT\" --fail-over 50 trace"),
		0);
	assert_same(
		shell("jq -r '.shell_version[:10], .traces[0].out.regular.peak_rss_bytes.verdict' j"),
		"Perfetto v\nno difference found");
}

TEST(two_benches_do_not_share_a_service)
{
	make_trace(2000);

	struct run *first = start(BENCH_WITH_HEAP "--heap-interval 4096 trace");

	assert_status(run(BENCH_WITH_HEAP
			  "--heap-interval 4096 --result other --json k trace"),
		      0);
	ck_assert_int_eq(finish(first), 0);
}

TEST(trace_may_have_a_subcommands_name_under_posixly_correct)
{
	make_trace(10);
	shell("mv trace query");
	assert_status(
		run("env POSIXLY_CORRECT=1 " BENCH_WITH_HEAP "--no-heap query"),
		0);
}

TEST(corrupt_trace_leaves_nothing)
{
	shell("echo garbage >trace");

	const struct run *r = run(BENCH_WITH_HEAP "trace");

	assert_status(r, 1);
	assert_has(r->err, "read trace file");
	assert_same(shell("ls r"), "");
}

static const struct {
	const char *name;
	int signal;
	const char *files_left;
} stops[] = {
	{ "INT", SIGINT, "" },
	{ "TERM", SIGTERM, "" },
	{ "KILL", SIGKILL, "p_max.part" },
};

TEST_ROWS(stop_leaves_no_daemon, stops)
{
	make_trace(200000);

	struct run *r = start(BENCH_WITH_HEAP "--verbose trace");

	await(r, "Loading trace");
	kill(r->pid, stops[row].signal);
	ck_assert_int_eq(finish(r), -stops[row].signal);
	if (stops[row].signal == SIGKILL)
		await_orphans();
	assert_same(shell("ls r"), stops[row].files_left);
}
