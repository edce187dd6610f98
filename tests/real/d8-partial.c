/* d8-perf when it is interrupted, or its files are cut, moved or deleted. */
#include "tests/support/test.h"

#define PROFILE "d8-perf --perf-data-dir out --json j" LOW_RATE
#define BUILTIN PROFILE "--backend builtin "
#define HOT " node $TESTS/workloads/hot.js "
#define TOP "jq -r '.report.functions[0].name' "

const char *suite_prepare(void)
{
	return suite_need_perf();
}

/* The recording is so short that its symbols are nearly all of the work. */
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

TEST_EACH(perf_inject_works_on_a_moved_folder_after_a_report, backends)
{
	shell(PROFILE "--backend %s --no-inject" HOT
		      "; mv out 'a longer name'; cp a*/*.perf.data before",
	      backends[row]);
	shell("d8-perf --report a* --no-inject; d8-perf --report a* --perf-data-dir other; cmp before a*/*.perf.data");

	const struct run *r = run("d8-perf --report a*");

	assert_status(r, 0);
	assert_has(r->err, "the folder has moved");
	shell("%s", strtok(strstr(r->err, "  perf --buildid-dir"), "\n"));
	assert_has(
		shell("perf --buildid-dir /dev/null report -i a*/*.jitted --stdio -q --no-children -g none --sort symbol | head -n 1"),
		"hotFunction");
	assert_lacks(run("d8-perf --report a* --json again")->err, "has moved");
	shell("jq .report j >first; jq .report again | cmp - first");
}
