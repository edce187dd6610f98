/*
 * A .pftrace has the same events as the JSON of the same recording. With
 * PERFETTO_OUT set, the real trace processor must agree, and report no error.
 */
#include "tests/support/test.h"

#define PYTHON "/usr/bin/python3 "
#define COMPARE PYTHON "$TESTS/support/pftrace.py t.pftrace t.json"
#define DATA "$TESTS/data/"
#define SCENE PYTHON "$TESTS/workloads/tracy-recording.py "
#define CONVERT "tracy-capture-run --convert r "

static const struct {
	const char *name, *maker, *command;
	long events; /* at least */
} recordings[] = {
	{ "Tracy 0.9", "cat " DATA "tracy-0.9.1.tracyrec", CONVERT, 1000 },
	{ "Tracy 0.14", "cat " DATA "tracy-0.14.0.tracyrec", CONVERT, 1000 },
	{ "every kind of event", SCENE "sections", CONVERT, 40 },
	{ "a range", SCENE "sections", CONVERT "--range 3f:3f", 10 },
	{ "spans that touch", SCENE "overlaps", CONVERT, 15 },
	{ "more names than are interned", SCENE "omissions", CONVERT, 65540 },
	{ "exact holds", "cat " DATA "gil-1.gilrec", "gil-trace --report r",
	  20 },
	{ "sampled holds", "cat " DATA "gil-1-sampled.gilrec",
	  "gil-trace --report r", 20 },
	{ "ranks with the same pids", "cat " DATA "gil-1.gilrec | tee a b",
	  "gil-trace --report a b r", 60 },
};

TEST_ROWS(events_equal_those_of_the_json, recordings)
{
	shell("%s >r; for format in json pftrace; do %s -o t.$format >report; done",
	      recordings[row].maker, recordings[row].command);
	ck_assert_int_ge(strtol(shell(COMPARE), NULL, 10),
			 recordings[row].events);
}

TEST(nested_gpu_zones_and_overlapping_holds_are_kept_apart)
{
	shell(SCENE "overlaps >r;" CONVERT "-o t.json");
	assert_same(
		shell("jq -c '[.traceEvents[] | select(.name == (\"pass\", \"draw\")) | [.name, .ts, .dur]]' t.json"),
		"[[\"draw\",1.103,0.097],[\"draw\",1.203,0.097],[\"pass\",1.1,0.203]]");
	assert_same(
		shell("jq -c '[.traceEvents[] | select(.name == \"holding\") | [.tid %% 16, .ts]]' t.json"),
		"[[0,2],[1,2.1],[0,3],[1,3.1]]");
}

TEST(zones_take_under_a_third_of_the_json)
{
	shell("cp " DATA "tracy-0.14.0.tracyrec r;" CONVERT "-o t.json;" CONVERT
	      "-o t.pftrace; [ $((3 * $(wc -c <t.pftrace))) -lt $(wc -c <t.json) ]");
}

TEST(live_run_writes_one_with_its_recording_beside_it)
{
	shell("gil-trace --method sample -o t.pftrace -- " PYTHON
	      "$TESTS/workloads/gil.py truth 2>report; gil-trace --report t.gilrec -o t.json >report");
	ck_assert_int_ge(strtol(shell(COMPARE), NULL, 10), 10);
}
