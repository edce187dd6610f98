/* The stretches in which the event loop never went idle. */
#include "tests/support/test.h"

const char *suite_prepare(void)
{
	return suite_need_perf();
}

#define BLOCKS_JS " $TESTS/workloads/blocks.js"
#define RECORD "d8-perf --skip-pprof --no-inject --json j --html page.html "

static const struct {
	const char *name, *command;
} ways[] = {
	{ "builtin", RECORD "--backend builtin" LOW_RATE "node" BLOCKS_JS },
	{ "perf", RECORD "--backend perf" LOW_RATE "node" BLOCKS_JS },
	{ "engine", RECORD "--backend engine node" BLOCKS_JS },
	{ "cpuprofile", "node --cpu-prof --cpu-prof-name p.cpuprofile" BLOCKS_JS
			"; " RECORD "--report p.cpuprofile" },
};

/* The blocks last by the clock, so a loaded machine hardly lengthens them. */
TEST_ROWS(real_blocks_are_found_apart, ways)
{
	const char *out = shell("%s 2>&1", ways[row].command);

	assert_has(out, "Event loop blocked");
	assert_has(strstr(out, "Event loop blocked"), "longBlock  ");
	assert_same(
		shell("jq -c '.report.blocked | map(select(.function.name | endswith(\"Block\"))) | "
		      "map(select(.function.name == \"shortBlock\"))[0] as $short | .[0] | "
		      "[.function.name, .function.share > 0.7, .duration_s > 0.4, .duration_s < 1.15, "
		      "$short.duration_s < 0.55, .start_s > $short.start_s + $short.duration_s + 0.25]' j"),
		"[\"longBlock\",true,true,true,true,true]");
	shell("grep -q 'Blocked by longBlock' page.html");
}

/*
 * After 10 ms of f and a pause, f runs for 40 ms, calls into node for 30 ms and
 * is followed by g for 30 ms. After another pause g runs for 60 ms.
 */
static const char profile[] =
	"{\"nodes\":["
	"{\"id\":1,\"callFrame\":{\"functionName\":\"f\",\"url\":\"/a.js\",\"lineNumber\":0},\"children\":[2],"
	"\"positionTicks\":[{\"line\":3,\"ticks\":2}]},"
	"{\"id\":2,\"callFrame\":{\"functionName\":\"readSync\",\"url\":\"node:fs\",\"lineNumber\":7}},"
	"{\"id\":3,\"callFrame\":{\"functionName\":\"g\",\"url\":\"/a.js\",\"lineNumber\":8}},"
	"{\"id\":4,\"callFrame\":{\"functionName\":\"(idle)\"}}],"
	"\"startTime\":5000,\"endTime\":186000,\"samples\":[1,4,1,2,3,4,3],"
	"\"timeDeltas\":[0,10000,10000,40000,30000,30000,1000]}";

TEST(stretches_have_their_exact_times_and_functions)
{
	write_file("p.cpuprofile", profile, strlen(profile));
	assert_has(shell("d8-perf --report p.cpuprofile --json j"),
		   " 100 ms    0.020 s    70%  f  /a.js:3\n"
		   "60.0 ms    0.121 s   100%  g  /a.js:9\n\n");
	assert_same(
		shell("jq -c '.report.blocked[] | [.start_s, .duration_s, (.function | .name, .hottest_line, .share)]' j"),
		"[0.02,0.1,\"f\",3,0.7]\n[0.121,0.06,\"g\",null,1]");
}
