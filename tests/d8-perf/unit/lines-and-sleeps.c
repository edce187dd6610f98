/* The lines and the blocked stretches of recordings that are made up. */
#include "cmd/d8-perf/report/blocked.h"
#include "tests/d8-perf/unit/records.h"

/* Code at 0x2000 whose line table gives lines 11 to 13 from offsets 16, 32, 48.
 */
static void put_code_with_lines(const char *tier)
{
	char name[16] = "";
	static const char *const files[] = { "/a", "/b", "/a" };

	fwrite((const uint64_t[]){ PAIR(2, 32 + 3 * 19), 3, 0x2000, 3 }, 32, 1,
	       dump);
	for (uint32_t i = 0; i < 3; i++) {
		fwrite((const uint64_t[]){ 0x2000 + 64 + 16 * (i + 1),
					   PAIR(11 + i, 1) },
		       16, 1, dump);
		fwrite(files[i], 3, 1, dump);
	}
	snprintf(name, sizeof name, "JS:%sf /a:10:1", tier);
	fwrite((const uint64_t[]){ PAIR(0, 72), 3, 0, 0x2000, 0x2000, 0x100,
				   0 },
	       56, 1, dump);
	fwrite(name, sizeof name, 1, dump);
}

static const struct {
	const char *name, *tier;
	uint64_t leaf, caller;
	uint32_t line;
} instructions[] = {
	{ "before the first entry", "*", 0x200f, 0x1010, 0 },
	{ "first byte of a line", "*", 0x2010, 0x1010, 11 },
	{ "last byte of a line", "+", 0x201f, 0x1010, 11 },
	{ "inlined from another file", "*", 0x2020, 0x1010, 0 },
	{ "after the last entry", "o*", 0x20ff, 0x1010, 13 },
	{ "call at the end of a line", "*", 0x9999, 0x2020, 11 },
	{ "baseline code, whose table is of bytecode", "^", 0x2010, 0x1010, 0 },
};

TEST_ROWS(sample_is_charged_to_its_line, instructions)
{
	begin();
	put_code_with_lines(instructions[row].tier);
	put_sample(7, 5, instructions[row].leaf, instructions[row].caller);
	end();
	assert_has(fold(), "f");
	ck_assert_uint_eq(totals.lines.count ? totals.lines.list->line : 0,
			  instructions[row].line);
}

TEST(thread_has_its_latest_name_and_a_process_that_of_its_program)
{
	begin();
	put_record(PERF_RECORD_COMM, 0,
		   WORD_LIST(PAIR(7, 7), word_of("renamed"), PAIR(7, 7), 4));
	put_record(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
		   WORD_LIST(PAIR(7, 7), word_of("node"), PAIR(7, 7), 1));
	put_record(PERF_RECORD_FORK, 0, WORD_LIST(PAIR(8, 7), PAIR(8, 7), 3));
	put_sample(7, 5, 0x1000, 0);
	put_sample(8, 5, 0x1000, 0);
	end();
	assert_same(fold(), "main 2\n");

	const struct profile *p = &analysis.profile;

	assert_same(profile_string(p, p->threads.list[0].name), "renamed");
	assert_same(profile_string(p, p->processes.list[0].name), "node");
	assert_same(profile_string(p, p->processes.list[1].name), "node");
}

#define BYTES(text) text, sizeof text
#define FREED "\37B\1\0\0\0\0\0i&\33\317%\211\276\0"

/* Each row has the file name of the first entry, and that of the other two. */
static const struct {
	const char *name, *first;
	size_t first_size;
	const char *rest;
	size_t rest_size;
	const char *lines, *first_file;
} file_names[] = {
	{ "freed", BYTES(FREED "main.js"), BYTES(FREED "main.js"), "11 12 13 ",
	  "/main.js" },
	{ "repeated, as in node 18", BYTES("/srv/my/service/main.js"),
	  BYTES("\377"), "11 12 13 ", "/main.js" },
	{ "freed, of another file", BYTES(FREED "util.js"),
	  BYTES("/srv/my/service/main.js"), "12 13 ",
	  "/srv/my/service/util.js" },
};

TEST_ROWS(lines_survive_v8s_odd_file_names, file_names)
{
	const char name[32] = "JS:*f /srv/my/service/main.js:1";
	const size_t size = 32 + 3 * 16 + file_names[row].first_size +
			    2 * file_names[row].rest_size;
	const char other[32] = "JS:~g /srv/my/service/util.js:1";
	char lines[32] = "", *at = lines;

	begin();
	fwrite((const uint64_t[]){ PAIR(2, (uint32_t)size), 3, 0x2000, 3 }, 32,
	       1, dump);
	for (uint32_t i = 0; i < 3; i++) {
		fwrite((const uint64_t[]){ 0x2000 + 64 + 16 * i,
					   PAIR(11 + i, 1) },
		       16, 1, dump);
		fwrite(i ? file_names[row].rest : file_names[row].first,
		       i ? file_names[row].rest_size
			 : file_names[row].first_size,
		       1, dump);
		put_sample(7, 5, 0x2000 + 16 * i, 0x1010);
	}
	fwrite((const uint64_t[]){ PAIR(0, 88), 3, 0, 0x2000, 0x2000, 0x100,
				   0 },
	       56, 1, dump);
	fwrite(name, sizeof name, 1, dump);
	fwrite((const uint64_t[]){ PAIR(2, 32), 3, 0x3000, 0 }, 32, 1, dump);
	fwrite((const uint64_t[]){ PAIR(0, 88), 3, 0, 0x3000, 0x3000, 0x100,
				   0 },
	       56, 1, dump);
	fwrite(other, sizeof other, 1, dump);
	end();
	fold();
	assert_has(profile_string(&analysis.profile,
				  analysis_position(&analysis, 1).file),
		   file_names[row].first_file);
	for (size_t i = 0; i < totals.lines.count; i++)
		at += sprintf(at, "%u ", totals.lines.list[i].line);
	assert_same(lines, file_names[row].lines);
}

enum {
	SLEEPS = PERF_RECORD_MISC_SWITCH_OUT,
	PREEMPTED = SLEEPS | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
};

/* The thread runs for 60 ms, leaves its processor, and runs for 70 ms more. */
static const struct {
	const char *name;
	uint16_t misc; /* of the context switch; 0 if none are recorded */
	uint64_t pause_us, address_before;
	const char *lengths_us;
	const char *other_thread; /* the name of one that runs in the pause */
} pauses[] = {
	{ "idle", SLEEPS, 1000, 0x1010, "70000 60000 " },
	{ "preempted", PREEMPTED, 30000, 0x1010, "160000 " },
	{ "short wait in JavaScript", SLEEPS, 200, 0x1010, "130200 " },
	{ "short sleep in the event loop", SLEEPS, 200, 0x3000,
	  "70000 60000 " },
	{ "short sleep after another callback", SLEEPS, 200, 0x4000,
	  "70000 60000 " },
	{ "wait for V8's worker", SLEEPS, 9000, 0x1010, "139000 ", "V8Work" },
	{ "idle while libuv works", SLEEPS, 9000, 0x1010, "70000 60000 ",
	  "libuv" },
	{ "idle while V8's worker runs", SLEEPS, 9000, 0x3000, "70000 60000 ",
	  "V8Work" },
	{ "long pause without records", 0, 30000, 0x1010, "70000 60000 " },
	{ "jitter without records", 0, 200, 0x5000, "130200 " },
};

TEST_ROWS(only_going_idle_ends_a_blocked_stretch, pauses)
{
	stretch_list blocked = { 0 };
	char lengths[64] = "", *at = lengths;
	uint64_t time = 1000;

	begin();
	put_code(3, 0x1000, "JS: a:1");
	put_code(3, 0x3000, "uv_run");
	put_code(3, 0x4000, "JS: a:2");
	if (pauses[row].other_thread) {
		put_record(PERF_RECORD_COMM, 0,
			   WORD_LIST(PAIR(7, 8),
				     word_of(pauses[row].other_thread),
				     PAIR(7, 8), 4));
		put_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
			   WORD_LIST(PAIR(7, 8), 61000000, 100000, 0));
	}
	if (pauses[row].misc) {
		put_record(PERF_RECORD_SWITCH, SLEEPS,
			   WORD_LIST(PAIR(7, 7), 500));
		put_record(PERF_RECORD_SWITCH, pauses[row].misc,
			   WORD_LIST(PAIR(7, 7), 59950000));
	}
	for (int i = 0; i < 1300; i++, time += 100000) {
		const uint64_t address =
			i == 599 ? pauses[row].address_before : 0x1010;

		time += i == 600 ? pauses[row].pause_us * 1000 : 0;
		put_sample(7, time, address, address);
	}
	end();
	fold();
	ck_assert(!blocked_find(&blocked, &analysis));
	for (size_t i = 0; i < blocked.count; i++)
		at += sprintf(
			at, "%d ",
			(int)((blocked.list[i].end - blocked.list[i].start) /
			      1000));
	assert_same(lengths, pauses[row].lengths_us);
	free(blocked.list);
}
