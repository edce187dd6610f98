/* What d8-perf must do on any node. A suite defines node(), and includes this.
 */
#ifndef TEST_D8_H
#define TEST_D8_H

#include "tests/support/test.h"

/* The path of the node for a row, of NODES. */
static const char *node(int row);

#define PROFILE                                                                \
	"env HOME=$PWD/home d8-perf --skip-pprof --perf-data-dir out --json out/j "
#define SCRIPT " $TESTS/workloads/hot.js "

/* The symbols of the profile, the hottest first, as perf report names them. */
static const char *symbols(int count)
{
	return shell(
		"perf --buildid-dir /dev/null report --input out/*.jitted --stdio --quiet --no-children "
		"--call-graph none --sort symbol | grep '\\[\\.\\]' | head -n %d | tr -s ' '",
		count);
}

static void check_profile(const struct run *r, int status)
{
	assert_status(r, status);
	assert_has(symbols(1), "hotFunction");
	assert_same(shell("ls -A . home | xargs"), ".: home out home:");
	assert_same(
		shell("ls -A out | sed 's/\\([-_]\\)[0-9][-_0-9]*/\\1N/' | sort -u | xargs"),
		"d8_N.perf.data d8_N.perf.data.jitted j jit-N.dump jitted-N.so perf-N.map");
	shell("cd out; for map in *.map; do test ! -e /tmp/$map; done");
}

static struct run *start_profile(int row, const char *options,
				 const char *program)
{
	shell("mkdir home");
	return start(PROFILE "%s %s" SCRIPT "%s", options, node(row), program);
}

static struct run *profile(int row, const char *options, const char *program)
{
	struct run *r = start_profile(row, options, program);

	finish(r);
	return r;
}

TEST_TIMES(hot_function_is_named_even_if_the_script_fails, NODES)
{
	const struct run *r = profile(row, "", "throws");

	check_profile(r, 7);
	assert_same(r->out, "");
	assert_same(
		shell("jq -c '[.engine, .samples > 100, .recovered_names, .exit_status]' out/j"),
		"[\"node\",true,0,7]");
}

TEST_TIMES(timeout_keeps_the_names, NODES)
{
	check_profile(profile(row, "--timeout 2", "endless"), 0);
	assert_same(
		shell("jq -c '[.workload.timed_out, .recovered_names > 0]' out/j"),
		"[true,true]");
}

TEST_TIMES(forked_child_is_named, NODES)
{
	check_profile(profile(row, "", "forks"), 0);
	assert_same(shell("ls out/*.dump | wc -l"), "2");
}

TEST_TIMES(scope_keeps_only_the_marked_part, NODES)
{
	check_profile(profile(row, "--scope-to-mark-measure", "marks"), 0);
	assert_lacks(symbols(500), "otherFunction");
}

#endif
