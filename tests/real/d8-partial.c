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
