/*
 * A recording by the first release must always give the same report.
 *
 * tests/data/d8-node-0.1.0 holds app.js, which has a worker thread, and what
 * d8-perf of commit 1b84d54 recorded of it on node 20 in the folder /tmp/app:
 *
 *	d8-perf --backend builtin --freq 99 --perf-data-dir out \
 *		node --perf-basic-prof-only-functions app.js
 *
 * That node flag keeps V8's builtins, over 4 MB, out of the jitdump. totals.txt
 * is the JSON report of that same d8-perf, passed through totals.jq. Never
 * regenerate it with a later one.
 */
#include "tests/support/test.h"

#define STORED "$TESTS/data/d8-node-0.1.0"

TEST(first_releases_recording_gives_the_same_totals_kinds_and_functions)
{
	shell("cp -R " STORED " old");

	const struct run *r = run("d8-perf --report old --json j");

	assert_status(r, 0);
	assert_has(r->out, "mainLoop");
	assert_has(r->out, "workerLoop");
	assert_same(shell("jq -r '.report.functions[0].name' j"), "mainLoop");
	/* Both are sorted, because the order of equally hot functions is free.
	 */
	shell("jq -rf old/totals.jq j | sort >new; sort old/totals.txt | diff - new >&2");
}

/* This is tests/workloads/attach.js with a worker, on node 20 at 50 Hz. */
TEST(inspector_file_of_version_1_is_read_whole_and_when_it_is_cut)
{
	assert_same(
		shell("cp $TESTS/data/d8-1.inspector .; d8-perf --report . --json - | jq -c '[.samples, [.report.threads[].name]]'"),
		"[11,[\"main\",\"worker 1\"]]");

	const struct run *r = run(
		"sh -c 'head -c -9 d8-1.inspector >cut; d8-perf --report cut'");

	assert_status(r, 0);
	assert_has(r->err, "cut short");
	assert_has(r->out, "Function");
}
