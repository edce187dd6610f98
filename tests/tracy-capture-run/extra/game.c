/* The report on a game loop with planted faults, run on real clients. */
#include "tests/tracy-capture-run/clients.h"

#define RECORD "tracy-capture-run --backend builtin --quiet "

/* Whether a time lies in [least, most], within the error of Tracy's clock. */
#define WITHIN                                                                 \
	"def within($r): . > 0.97 * $r[0] and . < 1.03 * $r[1]; $planted[0] as $p | "

const char *suite_prepare(void)
{
	return prepare_for_clients();
}

static const char *query(const char *filter)
{
	return shell("jq -c --slurpfile planted planted '" WITHIN
		     ".traces[0].report | %s' j",
		     filter);
}

TEST_LABELLED(stall_lock_and_leak_are_named, CLIENTS, client_name(row))
{
	build_workload(row, "game.c", "game");
	shell(RECORD "--json j --html h ./game 30 >planted");
	assert_same(
		query(".slow_frames[] | select(.frame == 12).zones | map(select(.name == \"load\") | [(.self_s | within($p.stall)), .usual_s])"),
		"[[true,0]]");
	assert_same(
		query(".locks[] | [.name, .count, .contended, (.max_wait_s | within($p.wait)), .held_s > 0.058, (.blocked[] | .holder.thread, .waiter.thread, (.wait_s | within($p.wait)))]"),
		"[\"world\",2,1,true,true,\"saver\",\"Main thread\",true]");
	assert_same(
		query(".memory | [.leaked_bytes, (.pools[] | [.name, .peak_bytes, .leaked_bytes]), (.origins[] | [.zone.name, .leaked_bytes, .peak_bytes])]"),
		"[30064,[\"static\",64,64],[\"default\",5012000,30000],[\"spawn\",30000,12000],[null,64,64],[\"load\",0,5000000]]");
	assert_same(query(".memory.origins[0].stack[:2] | map(.function)"),
		    "[\"leak\",\"main\"]");
	assert_same(query(".gpu.zones[] | [.name, .count, .total_s]"),
		    "[\"draw\",30,0.015]");
	shell("grep -q 'Slow frame 12' h");

	const char *text =
		shell("tracy-capture-run --report .tracy/*.tracyrec");

	assert_has(text, "frame 12, at ");
	assert_has(text, ") blocked Main thread (");
	assert_has(text, "30 kB  never freed in default, from spawn  game.c:");
	assert_same(
		shell("tracy-capture-run --convert .tracy/*.tracyrec -o - | jq -c '[.traceEvents[] | select(.name == \"waiting\").args.holder[:5]]'"),
		"[\"saver\"]");
	assert_same(
		shell("tracy-capture-run --report .tracy/*.tracyrec --range 13f:20f --quiet --json - | jq -c '.report | [.frames[0].count, (.memory.pools[1] | .peak_bytes, .leaked_bytes)]'"),
		"[8,20000,8000]");
}

TEST(crash_has_its_thread_zones_and_stack)
{
	build_client(0, "zones");
	run(RECORD "--json j ./zones 1 crash all");
	assert_same(
		shell("jq -c '.traces[0].report.crash_site | [.thread, .open_zones[].name, any(.stack[]; .function == \"end\")]' j"),
		"[\"Main thread\",\"open\",true]");
}

/* One run on each side, so that the verdict does not depend on the noise. */
TEST(slower_build_fails_the_gate)
{
	build_workload(0, "game.c", "game");
	shell(RECORD "--output-dir old ./game 3 100");

	const struct run *r =
		run(RECORD
		    "--baseline old --fail-over 10 --json j ./game 3 400000");

	assert_status(r, 3);
	assert_has(r->err, "the mean of Frame is ");
	assert_same(
		shell("jq -c '[.exit_status, (.comparison | .verdict, (.functions[0] | .name, .verdict), .frames[0].verdict)]' j"),
		"[3,\"slower\",\"update\",\"slower\",\"slower\"]");
	shell("tracy-capture-run --report old --baseline .tracy --fail-over 10");
}
