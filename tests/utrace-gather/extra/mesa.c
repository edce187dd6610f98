/* utrace-gather with Mesa's real Vulkan driver for Adreno, over a no-op GPU. */
#include "tests/support/test.h"

#define GATHER                                                                 \
	"utrace-gather gather_all --traces-list list --traces-dir . --results r --alias x --loops 2 --kmsg /dev/null --settle 0 "

const char *suite_prepare(void)
{
	static char mesa[4096];

	snprintf(mesa, sizeof mesa, "%s/mesa/run", suite_cache());
	setenv("MESA", mesa, 1);
	return access(mesa, X_OK)
		       ? "Mesa is not in the cache; make test-all fetches it from Debian"
		       : NULL;
}

static const char *count_passes(void)
{
	/* Mesa's blank line may land inside a row. */
	return shell(
		"for csv in r/*/*.csv; do echo $csv $(tr -d '\\n' <\"$csv\" | grep -o ,start_render_pass, | wc -l); done");
}

TEST(each_loop_has_every_frame)
{
	shell("echo 3 >three.rdc; echo 20 >'two words'; ls t* >list");
	assert_status(run(GATHER "--launcher \"env -C / $MESA vulkan\""), 0);
	assert_same(
		count_passes(),
		"r/three.rdc/trace_three.rdc_x_0.csv 3\nr/three.rdc/trace_three.rdc_x_1.csv 3\n"
		"r/two words/trace_two words_x_0.csv 20\nr/two words/trace_two words_x_1.csv 20");
}

TEST(results_folder_may_have_a_percent_sign)
{
	shell("echo 3 >t; echo t >list;" GATHER
	      "--results %%p --launcher \"$MESA vulkan\"; mv %%p r");
	assert_same(count_passes(),
		    "r/t/trace_t_x_0.csv 3\nr/t/trace_t_x_1.csv 3");
}

TEST(results_go_through_compare_and_details)
{
	shell("echo 6 >t; echo t >list; for alias in x y; do " GATHER
	      "--alias $alias --launcher \"$MESA vulkan\"; done");
	assert_has(
		shell("utrace-gather compare --results r --alias-a x --alias-b y --event-start start_render_pass --filter 'width > 0'"),
		"TOTAL: 6 ");
	assert_has(
		shell("utrace-gather compare --results r --alias-a x --alias-b y --event-start start_render_pass"),
		"+0.00%  inconclusive");
	assert_has(
		shell("utrace-gather details --results r --trace-name t --alias y --event-start start_render_pass --loops-merged true"),
		"[t] start_render_pass [0] in frame 1: 0 ns, the mean of 5\n    maxSamples=1, ");
}

static const struct {
	const char *frames, *prefix, *message;
} failures[] = {
	{ "0", "", "no events were written" },
	{ "3", "env -u MESA_GPU_TRACES", "MESA_GPU_TRACES did not reach" },
	{ "3", "env MESA_GPU_TRACEFILE=/no/such/place",
	  "Mesa wrote them to stdout" },
	{ "many", "", "exited with status 1" },
};

TEST_ROWS_BY(cause_of_no_events_is_named, failures, message)
{
	shell("echo %s >trace; echo trace >list", failures[row].frames);

	const struct run *r = run(GATHER "--launcher \"%s $MESA vulkan\"",
				  failures[row].prefix);

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
	assert_same(shell("ls r/trace"), "trace_x_0.log");
}
