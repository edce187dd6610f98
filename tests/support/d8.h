/*
 * What d8-perf must do on any node, with either backend. A suite defines NODES
 * and node(), and includes this. Odd rows have no perf on PATH.
 */
#ifndef TEST_D8_H
#define TEST_D8_H

#include "tests/support/test.h"

/* The path of one of the NODES. */
static const char *node(int number);

#define ROWS (2 * NODES)
#define PROFILE                                                                \
	"HOME=$PWD/home $(command -v d8-perf) --skip-pprof --perf-data-dir out --json out/j" LOW_RATE
#define SCRIPT " $TESTS/workloads/hot.js "

static const char *env(int row)
{
	shell("mkdir home");
	return row % 2 ? "env PATH=/nowhere" : "env";
}

/* The symbols of the profile, the hottest first, as perf report names them. */
static const char *symbols(int count)
{
	return shell(
		"perf --buildid-dir /dev/null report --input out/*.jitted --stdio --quiet --no-children "
		"--call-graph none --sort symbol | grep '\\[\\.\\]' | head -n %d | tr -s ' '",
		count);
}

static void check_profile(int row, const struct run *r, int status)
{
	assert_status(r, status);
	assert_same(
		shell("jq -r '[.backend, (.report.functions[0] | .name, .line, .file[-7:])] | join(\" \")' out/j"),
		row % 2 ? "builtin hotFunction 6 /hot.js"
			: "perf hotFunction 6 /hot.js");
	assert_same(shell("ls -A . home | xargs"), ".: home out home:");
	assert_same(
		shell("ls -A out | sed 's/\\([-_]\\)[0-9][-_0-9]*/\\1N/' | sort -u | xargs"),
		row % 2 ? "d8_N.html d8_N.pb d8_N.perf.data d8_N.symbols j jit-N.dump perf-N.map"
			: "d8_N.html d8_N.pb d8_N.perf.data d8_N.perf.data.jitted d8_N.symbols j jit-N.dump jitted-N.so perf-N.map");
	/* An older one is from another process that had the pid. */
	shell("cd out; for map in *.map; do test ! /tmp/$map -nt ../home; done");
	if (row % 2)
		shell("perf --buildid-dir /dev/null inject --jit -i out/*.perf.data -o out/later.jitted");
	assert_has(symbols(1), "hotFunction");
}

static struct run *start_profile(int row, const char *options,
				 const char *program)
{
	return start("%s " PROFILE "%s $(command -v %s)" SCRIPT "%s", env(row),
		     options, node(row / 2), program);
}

static struct run *profile(int row, const char *options, const char *program)
{
	struct run *r = start_profile(row, options, program);

	finish(r);
	return r;
}

TEST_TIMES(hot_function_is_named_even_if_the_script_fails, ROWS)
{
	const struct run *r = profile(row, "", "throws");

	check_profile(row, r, 7);
	assert_same(r->out, "");
	assert_same(
		shell("jq -r '.report.functions[].name' out/j | grep hotFunction"),
		"hotFunction");
	assert_has(r->err, "JS      hotFunction  ");
	assert_same(
		shell("jq -c '[.engine, .samples > 100, .recovered_names, .exit_status, .report.kinds.javascript.share > 0.5]' out/j"),
		"[\"node\",true,0,7,true]");
}

TEST_TIMES(timeout_keeps_the_names, ROWS)
{
	check_profile(row, profile(row, "--timeout 2", "endless"), 0);
	assert_same(
		shell("jq -c '[.workload.timed_out, .recovered_names > 0]' out/j"),
		"[true,true]");
}

TEST_TIMES(ctrl_c_finishes_the_profile, ROWS)
{
	struct run *r = start_on_terminal("%s " PROFILE
					  "$(command -v %s)" SCRIPT "endless",
					  env(row), node(row / 2));

	await(r, "warm");
	type(r, "\003");
	finish(r);
	check_profile(row, r, -SIGINT);
}

TEST_TIMES(deleted_folder_loses_neither_samples_nor_names, ROWS)
{
	struct run *r = start_profile(row, "", "endless");

	await(r, "warm");

	const long pid =
		strtol(shell("ls out | sed -n 's/^jit-//p'"), NULL, 10);

	shell("rm -r out");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
	assert_has(r->err, ".perf.data.part was deleted or moved");
	assert_same(
		shell("test ! -e /tmp/perf-%ld.map; test -s d8_*.html; jq -r '.report.functions[0].name' j;"
		      "d8-perf --report . --json - | jq -r '.report.functions[0].name'",
		      pid),
		"hotFunction\nhotFunction");
}

TEST_TIMES(ordinary_user_gets_a_profile, ROWS)
{
	check_profile(row,
		      run("%s %s " PROFILE "$(command -v %s)" SCRIPT,
			  unprivileged(), env(row), node(row / 2)),
		      0);
}

TEST_TIMES(forked_child_is_named, ROWS)
{
	check_profile(row, profile(row, "", "forks"), 0);
	assert_same(shell("ls out/*.dump | wc -l"), "2");
}

TEST_TIMES(scope_keeps_only_the_marked_part, ROWS)
{
	check_profile(row, profile(row, "--scope-to-mark-measure", "marks"), 0);
	assert_lacks(symbols(500), "otherFunction");
	assert_same(
		shell("grep -c otherFunction out/j || :; jq '.report.unnamed.share < 0.2' out/j"),
		"0\ntrue");
}

#endif
