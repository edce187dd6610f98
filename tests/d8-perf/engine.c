/*
 * The engine backend, and the reader of V8's tick logs. What may depend on the
 * release of node is in any-node.c.
 */
#include "tests/support/test.h"

#define ENGINE "d8-perf --backend engine --perf-data-dir out --json j "
#define NODE_HOT_JS "node $TESTS/workloads/hot.js "
#define HOTTEST "jq -r '.report.functions[0].name' "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_need_perf();
}

static const struct refusal refusals[] = {
	{ "--event cycles node", 2, "--event needs the kernel's sampler" },
	{ "--count 100000 node", 2, "--count needs the kernel's sampler" },
	{ "--call-graph dwarf node", 2, "--call-graph dwarf needs the kernel" },
	{ "--no-inherit node", 2, "--no-inherit needs the kernel's sampler" },
	{ "--perf-prof-annotate-wasm node", 2, "-wasm needs the kernel" },
	{ "-- -a node", 2, "the argument -a needs the kernel's sampler" },
};

TEST_ROWS_BY(option_of_the_kernel_is_a_usage_error, refusals, arguments)
{
	assert_refused("d8-perf --backend engine", &refusals[row]);
}

TEST(command_without_javascript_fails_with_the_kernels_remedy)
{
	const struct run *r = run("puppet filter docker exec d8-perf true");

	assert_status(r, 1);
	assert_has(r->err, "true ran no d8 or node");
	assert_same(shell("ls -A"), "");
}

TEST(d8_gets_the_flags_of_its_profiler_and_its_marks_are_noted)
{
	assert_status(run("env FAKE_LOG=flags " ENGINE
			  "--freq 500 --scope-to-mark-measure d8 a.js"),
		      0);
	assert_same(
		shell("head -n 4 flags | sed \"s|$PWD/out/d8_[-_0-9]*|STEM|\" | xargs"),
		"--prof --prof-sampling-interval=2000 --logfile-per-isolate --logfile=STEM.logs/%t.log");
	assert_same(shell("cut -d' ' -f1 out/*.ticks | tail -n 4 | xargs"),
		    "disable disable enable disable");
}

TEST(runs_can_be_moved_compared_and_narrowed_to_a_thread)
{
	shell("echo \"const {Worker, isMainThread} = require('worker_threads');"
	      "function spin() { const end = process.cpuUsage().user + 1000 * process.env.MS;"
	      "  while (process.cpuUsage().user < end) for (let i = 0; i < 1e6; i++); }"
	      "if (isMainThread) new Worker(__filename, {execArgv: process.execArgv, env: {...process.env}}); else spin();\" >app.js;"
	      "MS=60 " ENGINE "--runs 2 node app.js; mv out old;"
	      "MS=600 " ENGINE "--runs 2 node app.js; mv out new; rm app.js");
	shell("d8-perf --report new --thread WorkerThread --json again --folded folded --html page; test -s page; grep -q ';spin ' folded");
	assert_same(
		shell("jq -c '.report | [.runs, .functions[0].name, .functions[0].lines[0].line, (.threads | map([.process, .main]) | unique)]' again"),
		"[2,\"spin\",1,[[\"node app.js\",false]]]");
	assert_same(
		shell("d8-perf --report new --baseline old --json - | jq -c '.comparison | [.old_runs, .new_runs, .new_s > .old_s]'"),
		"[2,2,true]");
}

TEST(timeout_keeps_the_profile)
{
	assert_status(run(ENGINE "--timeout 2 " NODE_HOT_JS "endless"), 0);
	assert_same(shell("jq '.workload.timed_out and .samples > 0' j"),
		    "true");
}

TEST(ctrl_c_finishes_the_profile_of_a_launcher)
{
	struct run *r =
		start_on_terminal(ENGINE "sh -c '" NODE_HOT_JS "endless; :'");

	await(r, "warm");
	type(r, "\003");
	finish(r);
	assert_status(r, -SIGINT);
	assert_same(shell(HOTTEST "j"), "hotFunction");
}

TEST(recording_survives_the_death_of_d8_perf)
{
	struct run *r = start(ENGINE NODE_HOT_JS "endless");

	await(r, "warm");
	kill(r->pid, SIGKILL);
	finish(r);
	await_orphans();
	shell("rm $(grep -o '/[^ =]*\\.cjs' out/*.bin/node)");
	assert_same(shell("d8-perf --report out --json - | " HOTTEST),
		    "hotFunction");
}

TEST(time_spent_waiting_is_left_out)
{
	shell(ENGINE "node -e 'setTimeout(() => {}, 1000)'");
	assert_same(
		shell("jq '.samples > 0 and ([.report.functions[] | select(.name == \"(native code)\").self.time_s] | add) < 0.8' j"),
		"true");
}

/*
 * f is at 0x1000 and then moves to 0x2000, and g takes its place. f has code
 * inlined from h, of another script, and from k, of its own.
 */
static const char log_text[] =
	"v8-version,11,3\n"
	"profiler,begin,2000\n"
	"script-source,7,/\\xe9\\x2C\\ud835\\udcb3.js,a\\u0436\\x0d\\nb\\x2C\\nc\\x0dd\n"
	"script-source,8,/b.js,h\n"
	"code-creation,JS,10,1,0x500,9,h /b.js:1:1,0xa0,~\n"
	"code-source-info,0x500,8,0,1,C0O0,,\n"
	"code-creation,JS,10,1,0x600,9,k /\\xe9\\x2C\\ud835\\udcb3.js:4:1,0xb0,~\n"
	"code-source-info,0x600,7,0,1,C0O9,,\n"
	"sfi-move,0xb0,0xb8\n"
	"code-creation,JS,13,1,0x1000,64,f /\\xe9\\x2C\\ud835\\udcb3.js:1:1,0xc0,*\n"
	"code-source-info,0x1000,7,0,9,C0O0C8O4C16O0I0C24O9I1,F0O7F1O0,S0xa0S0xb8\n"
	"tick,0x1008,2000,0,0x0,0\n"
	"code-move,0x1000,0x2000\n"
	"code-creation,JS,13,1,0x1000,64,g /b.js:1:1,0xd0,*\n"
	"tick,0x2010,4000,0,0x0,0,0x1001\n"
	"tick,0x2010,6000,0,0x0,0,overflow,0x1001\n"
	"tick,0x2018,8000,0,0x0,0\n"
	"tick,0x99,10000,0,0x0,1\n"
	"tick,0x99,12000,1,0x77,6,0x88,0x2008\n"
	"tick,0x99,900000,0,0x0,8\n"
	"tick,0x1000,902000,0,0x0";

TEST(tick_log_gives_the_functions_and_lines_of_its_time)
{
	write_file("v8.log", log_text, strlen(log_text));
	assert_same(shell("d8-perf --report v8.log --json j --folded - | sort"),
		    "(garbage collector) 1\nf 2\nf;(native code) 1\ng;f 2");
	assert_same(
		shell("jq -c '[.lost_samples, .report.rate_hz, .report.all.time_s, (.report.functions[0] | .file, (.lines | map([.line, .samples]) | sort))]' j"),
		"[1,500,0.012,\"/\u00e9,\U0001d4b3.js\",[[1,1],[2,1],[3,2],[4,1]]]");
}

/* A run of hot.js on node 20, whose log was cut down to that script's code. */
#define STORED "cp -R $TESTS/data/d8-ticks-1 in; "

TEST(recording_of_version_1_gives_the_same_report)
{
	assert_same(
		shell(STORED
		      "d8-perf --report in --json - | jq -c '[.samples, .report.functions[0].name, .report.threads[0].process]'"),
		"[117,\"hotFunction\",\"node hot.js\"]");
}

static const struct {
	const char *name, *damage, *message;
} damages[] = {
	{ "newer", "sed -i '1s/1/2/' in/*.ticks", "needs a newer d8-perf" },
	{ "empty", "truncate -s 0 in/*.ticks", "is not a recording" },
	{ "cut", "truncate -s 20 in/*.ticks", "cut short or damaged" },
	{ "huge", "truncate -s 1G in/*.ticks", "too large" },
	{ "no logs", "rm -r in/*.logs", "which holds the samples" },
};

TEST_ROWS(damaged_recording_is_refused, damages)
{
	shell(STORED "%s", damages[row].damage);
	assert_refused("d8-perf --report",
		       &(struct refusal){ "in", 1, damages[row].message });
}
