/* Checks that a recording of "zones 1000 ENDING all" holds every event. */
#ifndef TRACY_ALL_EVENTS_H
#define TRACY_ALL_EVENTS_H

#include "tests/support/test.h"

/* The start of a jq command on the events that every client sends. */
#define EVENTS                                                                 \
	"jq -c '[.traceEvents[] | select(.name | test(\"^(in-fiber|late|open)\") | not)] | "

static void check_report(const char *recording)
{
	shell("tracy-capture-run --report %s --json r.json", recording);
	assert_same(
		shell("jq -r '[.report.zones[] | select(.name | test(\"in-fiber|late|open\") | not) | \"\\(.name) \\(.count)\"] | sort | join(\", \")' r.json"),
		"\"renamed\" 1, inner 400, made 3, outer 200, timed 1, work 1000");
	assert_same(
		shell("jq -c '.report | [(.threads | map(select(.zones == 300).name) | sort), (.frames | map([.name, .count, .p50_s > 0.002])), "
		      ".plot_points, .lock_events, .memory_events, .gpu_zones, .unmatched_ends, .call_stacks >= 2]' r.json"),
		"[[\"one\",\"two\"],[[\"Frame\",4,true],[\"load\",5,true]],3,3,2,1,0,true]");
	assert_same(
		shell("jq '.report.zones | map({ (.name): . }) | add | .outer.total_s - .outer.self_s - .inner.total_s | fabs < 1e-12' r.json"),
		"true");
	assert_same(
		shell("jq -c '.report | [(.locks | map([.name, .count, .contended])), (.memory.pools | map([.name, .peak_bytes, .leaked_bytes])), "
		      "(.gpu.zones | map([.name, (.total_s * 1e9 | round)])), (.plots | map([.name, .min, .max, .last])), (.last_messages | map(.text[:7] | select(test(\"^(xxx|lit)\"))))]' r.json"),
		"[[[\"mutex\",1,0]],[[\"default\",8,0]],[[\"on-gpu\",1000]],[[\"level\",-3.25,2.5,-3.25]],[\"xxxxxxx\",\"literal\"]]");
}

static void check_timeline(const char *recording)
{
	shell("tracy-capture-run --convert %s -o t.json", recording);
	assert_same(
		shell(EVENTS
		      "map(select(.ph == \"X\").name) | group_by(.) | map([.[0], length])' t.json"),
		"[[\"\\\"renamed\\\"\",1],[\"Frame\",4],[\"holding\",1],[\"inner\",400],[\"load\",5],[\"made\",3],[\"on-gpu\",1],[\"outer\",200],[\"timed\",1],[\"work\",1000]]");
	assert_same(
		shell(EVENTS
		      "[(map(select(.ph == \"C\") | [.name, .args.value]) | (map(select(.[0] != \"level\")) | sort) + map(select(.[0] == \"level\"))), map(select(.ph == \"i\").name | select(test(\"^(xxx|literal)\")) | [.[:7], length]), map(select(.args.text).args)]' t.json"),
		"[[[\"Memory: default\",0],[\"Memory: default\",8],[\"level\",1],[\"level\",2.5],[\"level\",-3.25]],[[\"xxxxxxx\",300],[\"literal\",7]],[{\"text\":\"one\\ntwo\",\"value\":42}]]");
	/* Count the inner zones that lie within each outer zone of a thread. */
	assert_same(
		shell(EVENTS
		      ". as $all | map(select(.name == \"outer\") as $o | $all | map(select(.name == \"inner\" and .tid == $o.tid and "
		      ".ts >= $o.ts and .ts + .dur <= $o.ts + $o.dur + 1e-6)) | length) | unique' t.json"),
		"[2]");
	assert_same(
		shell(EVENTS
		      "map(select(.ph == \"M\").args.name | sub(\" .tid.*\"; \"\")) - [\"fiber\", \"Tracy Symbol Worker\"] | sort' t.json"),
		"[\"Frame\",\"GPU 0\",\"Lock mutex: Main thread\",\"Main thread\",\"load\",\"one\",\"two\",\"zones\"]");
}

#endif
