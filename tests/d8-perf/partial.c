/* d8-perf when it is interrupted, or its files are cut, moved or deleted. */
#include "tests/support/test.h"

#define PROFILE "d8-perf --perf-data-dir out --json j" LOW_RATE
#define BUILTIN PROFILE "--backend builtin "
#define NODE_HOT_JS " node $TESTS/workloads/hot.js "
#define TOP_FUNCTION "jq -r '.report.functions[0].name' "

const char *suite_prepare(void)
{
	return suite_need_perf();
}

/*
 * The recording has so few samples that reading symbols is nearly all of the
 * work, so that step must notice the SIGINT.
 */
TEST(interrupt_cancels_a_report_of_few_samples)
{
	shell(BUILTIN "spin; rm out/*.html out/*.pb");

	const struct run *r = run(
		"env --block-signal=INT bash -c 'kill -INT $$; exec d8-perf --report out'");

	assert_status(r, -SIGINT);
	assert_has(r->err, "the report was called off");
	assert_same(shell("ls out | cut -d. -f2- | xargs"),
		    "perf.data symbols");
}

static const char *const backends[] = { "builtin", "perf" };

TEST_STRINGS(perf_inject_works_on_a_moved_folder_after_a_report, backends)
{
	shell(PROFILE "--backend %s --no-inject" NODE_HOT_JS
		      "; mv out 'a longer name'; cp a*/*.perf.data before",
	      backends[row]);
	shell("d8-perf --report a* --no-inject; d8-perf --report a* --perf-data-dir other; cmp before a*/*.perf.data");

	const struct run *r = run("d8-perf --report a*");

	assert_status(r, 0);
	assert_has(r->err, "the folder has moved");
	assert_has(r->err, "  perf --buildid-dir");
	shell("%s", strtok(strstr(r->err, "  perf --buildid-dir"), "\n"));
	assert_has(
		shell("perf --buildid-dir /dev/null report -i a*/*.jitted --stdio -q --no-children -g none --sort symbol | head -n 1"),
		"hotFunction");
	assert_lacks(run("d8-perf --report a* --json again")->err, "has moved");
	shell("jq -e .report j >first; jq -e .report again | cmp - first");
}

/* Several names are tried, because a folder lists its files in any order. */
TEST(part_left_by_a_killed_rewrite_is_not_taken_for_the_recording)
{
	for (int i = 0; i < 8; i++) {
		shell("rm -rf out; mkdir out; cp $TESTS/data/d8-spin.perf.data out/%d.perf.data; : >out/%d.perf.data.part",
		      i, i);
		assert_status(run("d8-perf --report out"), 0);
	}
}

/*
 * Report on a stored recording, with its .symbols file passed through a filter.
 * The recorded program, /spin, is absent, so only that file has names.
 */
static const struct run *report_with_symbols(int version, const char *filter)
{
	shell("cp $TESTS/data/d8-spin.perf.data x.perf.data; %s <$TESTS/data/d8-spin-%d.symbols >x.symbols",
	      filter, version);
	return run("d8-perf --quiet --report x.perf.data --json j");
}

TEST_LABELLED(symbols_of_each_version_are_read, 2,
	      row ? "version 2" : "version 1")
{
	assert_lacks(report_with_symbols(row + 1, "cat")->err, "warning:");
	assert_same(shell(TOP_FUNCTION "j; jq '.partial == true' j"),
		    "hot_function\nfalse");
}

TEST(symbols_that_lack_only_the_last_newline_are_whole)
{
	assert_lacks(report_with_symbols(2, "head -c -1")->err, "warning:");
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
}

static const struct {
	const char *name;
	int version;
	const char *filter;
} cuts[] = {
	{ "version 1, cut inside a line", 1, "head -c -3" },
	{ "version 1, only the first line", 1, "head -n 1" },
	{ "version 2, cut inside a line", 2, "head -c -7" },
	{ "version 2, only the first line", 2, "head -n 1" },
	{ "version 2, one line missing", 2, "head -n -1" },
	{ "version 2, two lines missing", 2, "head -n -2" },
};

TEST_ROWS(cut_symbols_make_the_report_partial, cuts)
{
	const struct run *r =
		report_with_symbols(cuts[row].version, cuts[row].filter);

	assert_status(r, 0);
	assert_has(r->err, "x.symbols is cut short");
	assert_same(shell("jq .partial j"), "true");
}

TEST(cut_symbols_are_completed_from_the_program_while_it_exists)
{
	shell("cc -O1 -Wl,--build-id -o engine $TESTS/workloads/spin.c;" BUILTIN
	      "./engine; sed -i '/hot_function/,$d' out/*.symbols; d8-perf --report out --json j");
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
	shell("rm engine out/*.symbols");
	assert_has(run("d8-perf --quiet --report out")->err,
		   "engine, so its functions have no names");
}

static const char *const hiding_commands[] = {
	BUILTIN "--quiet node --perf-basic-prof-only-functions",
	"NODE_OPTIONS=--perf_basic_prof_only_functions " BUILTIN "--quiet node",
};

TEST_LABELLED(users_flag_that_hides_code_is_named_as_the_cause,
	      LENGTH(hiding_commands),
	      row ? "in NODE_OPTIONS" : "on the command line")
{
	const struct run *r =
		run("env %s $TESTS/workloads/hot.js", hiding_commands[row]);

	assert_has(r->err, "--perf-basic-prof-only-functions keeps V8 from");
	assert_same(shell("jq .partial j"), "true");
}

TEST(unknown_code_is_not_blamed_on_children_that_do_not_exist)
{
	shell(BUILTIN NODE_HOT_JS "; rm out/*.dump out/*.map");

	const struct run *r = run("d8-perf --report out");

	assert_has(r->err, "of the profile is [unknown]: ");
	assert_lacks(r->err, "NODE_OPTIONS");
}
