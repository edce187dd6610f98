/* Helpers for the suites that profile tests/workloads/hot.js on a real node. */
#ifndef TEST_D8_PERF_NODE_H
#define TEST_D8_PERF_NODE_H

#include "tests/support/test.h"

/* HOME is an empty folder, so that a test can see that nothing is put there. */
#define PROFILE                                                                \
	" HOME=$PWD/home $(command -v d8-perf) --skip-pprof --perf-data-dir out --json out/j" LOW_RATE

/* The word after this picks one of the programs in hot.js. */
#define NODE_HOT_JS                                                            \
	" \"$(command -v \"${TEST_NODE:-node}\")\" $TESTS/workloads/hot.js "

/*
 * Create the empty HOME, and return the env command to put before PROFILE. The
 * built-in backend is selected as on a bare machine: perf is not on PATH.
 */
static inline const char *env_for(const char *backend)
{
	shell("mkdir home");
	return strcmp(backend, "perf") ? "env PATH=/nowhere" : "env";
}

/* The hottest symbols of out/NAME.jitted, as perf report names them. */
static inline const char *hottest_symbols(int count)
{
	return shell(
		"perf --buildid-dir /dev/null report --input out/*.jitted --stdio --quiet --no-children "
		"--call-graph none --sort symbol | grep '\\[\\.\\]' | head -n %d | tr -s ' '",
		count);
}

/*
 * Both d8-perf and perf report name hotFunction as the hottest function, out/
 * has all the files of the backend, and no file was left anywhere else.
 */
static inline void assert_complete_profile(const char *backend)
{
	const bool is_builtin = !strcmp(backend, "builtin");

	assert_same(shell("jq -r .backend out/j"), backend);
	assert_same(
		shell("jq -r '.report.functions[0] | [.name, .line, .file[-7:]] | join(\" \")' out/j"),
		"hotFunction 6 /hot.js");
	assert_same(shell("ls -A . home | xargs"), ".: home out home:");
	assert_same(
		shell("ls -A out | sed 's/\\([-_]\\)[0-9][-_0-9]*/\\1N/' | sort -u | xargs"),
		is_builtin
			? "d8_N.html d8_N.pb d8_N.perf.data d8_N.processes d8_N.symbols j jit-N.dump perf-N.map"
			: "d8_N.html d8_N.pb d8_N.perf.data d8_N.perf.data.jitted d8_N.processes d8_N.symbols j jit-N.dump jitted-N.so perf-N.map");
	/*
	 * No perf map may stay in /tmp. A map that is older than this test was
	 * left by an earlier process with the same pid.
	 */
	shell("cd out; for map in *.map; do test ! /tmp/$map -nt ../home; done");
	if (is_builtin)
		shell("perf --buildid-dir /dev/null inject --jit -i out/*.perf.data -o out/later.jitted");
	assert_has(hottest_symbols(1), "hotFunction");
}

#endif
