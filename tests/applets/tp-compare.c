/* tp-bench's repeats, comparisons and exports, on shells that are puppets. */
#include "tests/support/test.h"

#define COMPARE "tp-bench --no-heap --out new --baseline old --json j "
#define VERDICTS                                                               \
	"jq -r '.traces[0].out.regular | [.load_s, .throughput_bytes_per_s, .peak_rss_bytes] | map(.verdict) | join(\", \")' j"

/* It logs its folder in ./order, and refuses a trace that is called bad. */
static void make_shell(const char *folder, const char *seconds,
		       const char *verbs)
{
	shell("mkdir %s; head -c 3000000 /dev/zero >trace; cat >%s/trace_processor_shell <<'EOF'\n"
	      "#!/bin/sh\ncase $* in --version) exec echo Perfetto %s;; *--version | */bad*) exit 1;; esac\n"
	      "echo %s$TRACE_PROCESSOR_SORT_ONLY >>order\n"
	      "exec puppet %s warn \"Trace loaded: 3.00 MB in %ss\" read\nEOF\nchmod +x */trace_*",
	      folder, folder, folder, folder, verbs, seconds);
}

static const struct {
	const char *seconds, *verbs, *verdicts, *limit;
	int status;
} changes[] = {
	{ "1.10", "allocate 50", "worse, worse, no difference found", "9", 3 },
	{ "1.00", "allocate 60",
	  "no difference found, no difference found, worse", "15", 3 },
	{ "0.90", "allocate 40", "better, better, better", "50", 0 },
	{ "1.10", "allocate 50", "worse, worse, no difference found", "50", 0 },
	{ "1.01", "allocate 50",
	  "no difference found, no difference found, no difference found", "50",
	  0 },
};

TEST_EACH(change_gets_its_verdict, changes)
{
	make_shell("old", "1.00", "allocate 50");
	make_shell("new", changes[row].seconds, changes[row].verbs);
	assert_status(run(COMPARE "--fail-over %s trace", changes[row].limit),
		      changes[row].status);
	assert_same(shell(VERDICTS), changes[row].verdicts);
	assert_same(
		shell("jq -c '[.shell_version, .baseline_shell_version, (.runs | length), .machine.processors > 0]' j"),
		"[\"Perfetto new\",\"Perfetto old\",42,true]");
}

TEST(builds_take_turns_and_warm_up_first)
{
	make_shell("old", "1.00", "");
	make_shell("new", "1.00", "");
	shell(COMPARE "--runs 3 trace");
	assert_same(
		shell("xargs <order"),
		"new old old new new old old new new1 old1 old1 new1 new1 old1 old1 new1");
	assert_same(shell("jq .traces[0].baseline.sort_only.cpu_s.runs j"),
		    "3");
}

TEST(repeats_are_summed_up_in_every_form)
{
	make_shell(
		"new",
		"$(echo 7.00 1.00 1.02 1.01 1.03 2.94 0.50 0.50 0.50 0.50 0.50 0.50 | cut -d' ' -f$(wc -l <order))",
		"");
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
	assert_has(
		shell("head -n 2 c | cut -d, -f2-7,9,10,13"),
		"build,kind,figure,runs,median,mean,min,max,outliers\nout,regular,load_s,5,1.02,1.4,1,2.94,1");
	assert_has(shell("cat m"),
		   "/=a\\|b\n\n| Regular x5     |     Median |");
}

TEST(bad_trace_does_not_lose_the_others)
{
	make_shell("new", "1.00", "");
	shell("cp trace bad");

	const struct run *r =
		run("tp-bench --no-heap --out new --json j gone bad trace");

	assert_status(r, 1);
	assert_has(r->out, "/trace\nRegular run\nTime taken: 1.00s");
	assert_same(
		shell("jq -c '[.traces[] | [.failed, .out.regular.throughput_bytes_per_s.median]]' j"),
		"[[true,null],[true,null],[false,3000000]]");
}

TEST(memory_agrees_with_proc_and_time)
{
	make_shell("new", "1.00", "allocate 100");
	shell("tp-bench --no-heap --out new --json j trace;"
	      "{ until grep -qs loaded said; do sleep 0.01; done; awk '/RssAnon/ { print $2 }' /proc/$(cat pid)/status >anon; :; } |"
	      "env time -f %%M -o peak sh -c 'echo $$ >pid; exec new/trace_processor_shell trace' 2>said");
	assert_same(
		shell("jq -c --argjson anon $(cat anon) --argjson peak $(cat peak) '.runs[2] | "
		      "[.anonymous_bytes / $anon, .peak_rss_bytes / $peak] | map(. / 1024 - 1 | fabs < 0.01)' j"),
		"[true,true]");
}

TEST(plot_follows_the_load_and_a_kill_is_explained)
{
	make_shell("new", "1.00",
		   "allocate 20 sleep 500 allocate 60 sleep 500");
	assert_same(
		shell("tp-bench --no-heap --out new trace | grep 'MiB |' | sed 's/.*|//; s/  */_/g; s/[^_][^_]*/X/g' | sed -n '1p; $s/_//p; $p' | uniq | xargs"),
		"_X X");
	make_shell("old", "1.00", "allocate 30 sleep 500 raise KILL");
	assert_has(run("tp-bench --no-heap --out old trace")->err,
		   "the shell had 30.");
	assert_has(
		run("tp-bench --no-heap --out old --quiet trace")->err,
		"at its peak; unless someone killed it, it ran out of memory");
}

TEST(killed_shell_has_its_signal_and_memory_in_every_form)
{
	make_shell("old", "1.00",
		   "allocate 30 warn dying sleep 500 raise KILL");
	make_shell("new", "1.00", "");
	assert_status(run(COMPARE "--markdown m trace gone"), 1);
	assert_same(
		shell("jq -c 'first(.runs[] | select(.status == \"failed\")) | [.build, .signal, .exit_status, .timed_out, .last_output, (.last_rss_bytes, .peak_rss_bytes | . / 10485760 | floor)]' j"),
		"[\"baseline\",9,null,false,\"dying\",3,3]");
	assert_has(shell("jq -r '.traces[1].error' j"),
		   "cannot read the trace gone");

	const char *markdown = shell("cat m");

	assert_has(
		markdown,
		"**Regular run failed in the baseline:** the baseline's trace\\_processor\\_shell was killed by signal 9");
	assert_has(markdown, "Memory: the shell had 30.");
	assert_has(markdown, "Last output: dying");
	assert_has(markdown, "**No run was made:** cannot read the trace gone");
}

/* The kernel's peak lags by up to some dozen pages, so try several sizes. */
TEST(peak_memory_is_never_below_a_reading)
{
	make_shell("new", "1.00", "allocate $((20 + $(wc -l <order)))");
	shell("tp-bench --no-heap --out new --runs 5 --json j trace");
	assert_same(
		shell("jq -c '[.runs[2:][] | .peak_rss_bytes >= .anonymous_bytes] | unique' j"),
		"[true]");
	make_shell("old", "1.00",
		   "allocate $((20 + $(wc -l <order))) sleep 200 raise KILL");
	assert_same(
		shell("tp-bench --no-heap --out old trace trace trace 2>&1 | sed -n 's/.* had \\(.*\\) MiB resident.* and \\(.*\\) MiB at.*/\\1 \\2/p' | awk '{ print $1 <= $2 }' | xargs"),
		"1 1 1 1 1 1");
}

static const struct {
	const char *seconds, *verbs, *change, *doubt;
} doubts[] = {
	{ "1.00", "", ": >trace", "the trace is empty" },
	{ "0.00", "", ":",
	  "the regular run is too short for the shell's two decimals" },
	{ "1.00", "allocate 20", ":", "the shell may have ignored that mode" },
	{ "1.00", "allocate $((20 - 15 * ${TRACE_PROCESSOR_SORT_ONLY:-0}))",
	  ":", NULL },
};

TEST_EACH(bad_result_is_doubted, doubts)
{
	make_shell("new", doubts[row].seconds, doubts[row].verbs);
	shell("%s", doubts[row].change);

	const struct run *r =
		run("tp-bench --no-heap --out new --json j trace");

	assert_status(r, 0);
	if (doubts[row].doubt)
		assert_has(r->err, doubts[row].doubt);
	else
		assert_same(r->err, "");
	assert_same(
		shell("jq '.traces[0].out.regular.throughput_bytes_per_s.median | isinfinite or . == null' j"),
		"false");
}

TEST(progress_has_the_time_left_and_a_stop_keeps_the_runs)
{
	make_shell("new", "1.00", "sleep 50");

	struct run *r = start_on_terminal(
		"env TERM=xterm tp-bench --no-heap --out new --runs 1000 --json j trace");

	await(r, "4 of 1000: loading trace; about ");
	type(r, "\003");
	ck_assert_int_eq(finish(r), -SIGINT);
	assert_same(shell("jq '.traces[0].out.regular.load_s.runs >= 3' j"),
		    "true");
}

/* Sharing a processor, the shell may get ahead of us as soon as it starts. */
TEST(our_clock_covers_the_whole_load)
{
	make_shell("new", "1.00", "sleep 5");
	shell("taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') "
	      "tp-bench --no-heap --out new --runs 40 --json j trace");
	assert_same(shell("jq '[.runs[2:][].wall_s] | min >= 0.005' j"),
		    "true");
}

TEST(stop_is_not_blamed_on_the_trace)
{
	make_shell("new", "1.00",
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

TEST(markdown_is_text_whatever_the_name)
{
	make_shell("new", "1.00", "");
	shell("cp trace \"$(printf 'odd\\303\\251\\377\\302\\233\\n*')\";"
	      "tp-bench --no-heap --out new --markdown m odd*");
	assert_has(shell("cat m"), "/odd\303\251\\xff\\xc2\\x9b\\x0a\\*\n");
}

TEST(limit_that_noise_hides_gets_a_warning)
{
	make_shell("old", "1.00", "");
	make_shell("new",
		   "$(test $(wc -l <order) = 4 && echo 2.10 || echo 1.10)", "");

	const char *err = run(COMPARE "--fail-over 10 trace")->err;

	assert_has(
		err,
		"warning: trace, regular: load_s is 20.0% higher, but too noisy");
	ck_assert_ptr_null(strstr(err, "sort_only: load_s"));
}

static const struct refusal refusals[] = {
	{ "--baseline gone trace", 1, "cannot use --baseline gone" },
	{ "--baseline new --runs 1 trace", 2, "needs --runs 2" },
	{ "--fail-over 5 trace", 2, "needs a --baseline" },
	{ "--runs 0 trace", 2, "from 1 to 1000" },
	{ "--csv - --markdown - trace", 2, "only one of" },
	{ "--csv trace trace", 1, "would replace the trace" },
};

TEST_EACH(bad_input_is_refused, refusals)
{
	make_shell("new", "1.00", "");
	assert_refused("tp-bench --no-heap --out new", &refusals[row]);
}
