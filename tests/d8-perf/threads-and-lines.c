/* The report on a real node: its threads, and the lines of its functions. */
#include "tests/support/test.h"

#define RECORD                                                                 \
	"d8-perf --backend builtin --skip-pprof --perf-data-dir out --json j" LOW_RATE

const char *suite_prepare(void)
{
	return suite_need_perf();
}

TEST(report_opens_with_threads_and_then_the_hottest_line)
{
	const struct run *r =
		run(RECORD "--html page.html node $TESTS/workloads/lines.js");
	const char *threads = strstr(r->err, "Threads\n"),
		   *lines = strstr(r->err, "its hottest line\n"),
		   *tables = strstr(r->err, "Functions, by self\n");
	const char *line = shell(
		"grep -n 'the slow line' $TESTS/workloads/lines.js | cut -d: -f1");

	assert_status(r, 0);
	ck_assert(threads && threads < lines && lines < tables);
	assert_has(threads, "main (tid ");
	assert_has(lines, shell("echo lines.js:%s", line));
	assert_same(
		shell("jq '.report.functions[] | select(.name == \"parseAll\") | .lines[0].line' j"),
		line);
	/* JSON.parse does the work, so the function's own time is small. */
	assert_same(
		shell("jq '.report.functions[] | select(.name == \"parseAll\") | "
		      ".charged.samples > 5 * .self.samples and .lines[0].samples > 0.8 * (.lines | map(.samples) | add)' j"),
		"true");
	assert_same(
		shell("jq '.report | .all.samples == (.threads | map(.samples) | add) and "
		      ".all.samples == (.functions | map(.charged.samples) | add)' j"),
		"true");
	assert_same(
		shell("grep -c 'the slow line' page.html; ls out | grep -c html || :"),
		"1\n0");
}

TEST(source_that_changed_after_the_recording_is_not_quoted)
{
	shell("cp $TESTS/workloads/lines.js .; " RECORD
	      "node lines.js; echo >>lines.js;"
	      "d8-perf --report out --html page.html");
	assert_same(
		shell("grep -c 'the slow line' out/*.html page.html | cut -d: -f2"),
		"1\n0");
	shell("grep -q 'modified after the recording began' page.html");
}

/*
 * node 18's jitdump has no columns, and in Debian's build the sampler's stacks
 * seldom show that a thread is a Worker.
 */
static bool is_node_18(void)
{
	return !strncmp(shell("node --version"), "v18.", 4);
}

TEST(thread_option_narrows_every_output)
{
	shell(RECORD "%s node $TESTS/workloads/lines.js worker",
	      is_node_18() ? "--backend engine" : "");

	const char *worker =
		"jq -r '[.report.threads[] | select(.main | not)] | max_by(.samples) | .%s' j";
	char name[64], tid[16];

	snprintf(name, sizeof name, "%s", shell(worker, "name"));
	snprintf(tid, sizeof tid, "%s", shell(worker, "tid"));
	assert_has(name, "Worker");

	shell("d8-perf --report out --thread main --folded main --json main.json --html main.html");
	assert_same(shell("grep -l parseAll main main.json main.html | xargs"),
		    "main main.json main.html");
	assert_same(
		shell("grep -q spinInWorker main main.json || jq -c '.report.threads | map([.main, .share])' main.json"),
		"[[true,1]]");
	shell("d8-perf --report out --thread %s --folded by-id; d8-perf --report out --thread '%s' --folded by-name",
	      tid, name);
	assert_same(
		shell("grep -q parseAll by-id by-name || grep -l spinInWorker by-id by-name | xargs"),
		"by-id by-name");

	const struct run *r = run("d8-perf --report out --thread nobody");

	assert_status(r, 1);
	assert_has(r->err, "--thread nobody matches no thread");
	assert_has(r->err, name);
}

TEST(minified_functions_are_told_apart_by_column)
{
	shell("echo 'for (const f of [n=>{for(let i=0;i<1e8;i++)n=n*3%%7},n=>{for(let i=0;i<1e8;i++)n=n*5%%7}]) f(1)' >min.js");

	const struct run *r = run(RECORD "node min.js");

	assert_status(r, 0);
	assert_has(r->err, is_node_18() ? "min.js:1\n" : "min.js:1:18\n");
	assert_has(r->err, is_node_18() ? "min.js:1\n" : "min.js:1:53\n");
}

TEST(cpuprofile_of_node_gives_the_same_line)
{
	shell("node --cpu-prof --cpu-prof-name p.cpuprofile $TESTS/workloads/lines.js spin;"
	      "d8-perf --report p.cpuprofile --json j");
	assert_same(
		shell("jq -r '.report.functions | map(select(.name == \"spinInWorker\"))[0] | "
		      "\"\\(.kind) \\(.lines[0].line) \\(.self.share > 0.3)\"' j"),
		shell("echo javascript $(grep -n 'the spinning line' $TESTS/workloads/lines.js | cut -d: -f1) true"));
	assert_same(shell("ls"), "j\np.cpuprofile\np.html\np.pb");
}
