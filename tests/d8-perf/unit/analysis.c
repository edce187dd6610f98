/* The analysis of d8-perf, on recordings that are made up record by record. */
#include "cmd/d8-perf/read/perf-input.h"

#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/report/blocked.h"
#include "cmd/d8-perf/symbol/symbols.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/supervisor.h"
#include "lib/profile/folded.h"
#include "tests/support/test.h"

#define WORD_LIST(...)                                                         \
	(const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })
#define PAIR(low, high) key_of_pair(high, low)

static const struct {
	const char *entry, *merged, *split;
} entries[] = {
	{ "JS:*walk /a b/c.js:6:21", "JS walk|/a b/c.js|6|21", "*walk" },
	{ "JS:+'get x y.js:1:2", "JS get x|y.js|1|2", "+'get x" },
	{ "JS:~ node:fs:1:1", "JS (anonymous)|node:fs|1|1", "~(anonymous)" },
	{ "LazyCompile:^f file:///a b.mjs:3", "JS f|/a b.mjs|3|0", "^f" },
	{ "JS:~f file:///%C3%A9%20%25%00%g%4:3", "JS f|/\u00e9 %%00%g%4|3|0",
	  "~f" },
	{ "JS:~GET /users /a.js:1:2", "JS GET /users|/a.js|1|2",
	  "~GET /users" },
	{ "JS:~GET / node:fs:1:2", "JS GET /|node:fs|1|2", "~GET /" },
	{ "JS:^** /a.js:1:2", "JS **|/a.js|1|2", "^**" },
	{ "JS:*'+ /a.js:1:2", "JS +|/a.js|1|2", "*'+" },
	{ "JS:o+hot /a.js:1:2", "JS hot|/a.js|1|2", "o+hot" },
	{ "JS:o*'hot /a.js:1:2", "JS hot|/a.js|1|2", "o*'hot" },
	{ "JS:open /a.js:1:2", "JS open|/a.js|1|2", "open" },
	{ "Eval:~ :1:1", "JS (anonymous)||1|1", "~(anonymous)" },
	{ "JS:add-3-liftoff", "JS add-3||0|0", "add-3-liftoff" },
	{ "RegExp:a b:1:2", "JS RegExp:a b:1:2||0|0", "RegExp:a b:1:2" },
	{ "Builtin:JSEntry", "V8 Builtin:JSEntry||0|0", "Builtin:JSEntry" },
	{ "JS:", "JS (anonymous)||0|0", "(anonymous)" },
};

static struct profile profile;

static struct profile *new_profile(void)
{
	profile_destroy(&profile);
	ck_assert(!profile_init(&profile, &javascript_profile_type));
	return &profile;
}

static const char *name_of(uint32_t function)
{
	return profile_string(&profile, profile.functions.list[function].name);
}

static const char *describe(uint32_t function)
{
	static const char *const kinds[] = { "JS", "V8", "GC", "native",
					     "kernel" };
	const struct profile_function *f = &profile.functions.list[function];
	static char text[256];

	snprintf(text, sizeof text, "%s %s|%s|%u|%u", kinds[f->kind],
		 name_of(function), profile_string(&profile, f->file), f->line,
		 f->column);
	return text;
}

TEST_ROWS_BY(code_is_named, entries, entry)
{
	const char *entry = entries[row].entry;

	assert_same(name_of(function_of_code(new_profile(), entry, true)),
		    entries[row].split);
	assert_same(describe(function_of_code(new_profile(), entry, false)),
		    entries[row].merged);
}

static const char *const symbols[][3] = {
	{ "_ZN2v88internal9Scavenger7ProcessEv", "/n",
	  "GC v8::internal::Scavenger::Process|/n|0|0" },
	{ "_ZN2v88internal4Heap3NewEv", "/n",
	  "V8 v8::internal::Heap::New|/n|0|0" },
	{ "Builtins_JSEntry", "/n", "V8 Builtin:JSEntry||0|0" },
	{ "memcpy@@GLIBC_2.14", "/c", "native memcpy|/c|0|0" },
	{ NULL, "/lib/c.so", "native [c.so]|/lib/c.so|0|0" },
	{ NULL, KERNEL_NAME, "kernel [kernel]|[kernel]|0|0" },
};

TEST_LABELLED(symbol_is_named, LENGTH(symbols), symbols[row][2])
{
	assert_same(describe(function_of_symbol(new_profile(), symbols[row][0],
						symbols[row][1])),
		    symbols[row][2]);
}

static FILE *data, *dump;

static void put_record(uint32_t type, uint16_t misc, const uint64_t *words,
		       size_t size)
{
	fwrite(&(struct perf_event_header){ type, misc, (uint16_t)(size + 8) },
	       8, 1, data);
	fwrite(words, 1, size, data);
}

static uint64_t word_of(const char *text)
{
	uint64_t word = 0;

	memcpy(&word, text, strnlen(text, sizeof word));
	return word;
}

static void put_code(uint64_t time, uint64_t address, const char *name)
{
	fwrite((const uint64_t[]){ PAIR(0, 64), time, 0, address, address,
				   0x100, 0, word_of(name) },
	       64, 1, dump);
}

static void put_sample(uint32_t pid, uint64_t time, uint64_t leaf,
		       uint64_t caller)
{
	put_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
		   WORD_LIST(PAIR(pid, pid), time, 100000, 3, PERF_CONTEXT_USER,
			     leaf, caller));
}

/* Process 7, with a dump, and its main function at 0x1000. */
static void begin_with(uint64_t rate, bool is_frequency)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.sample_period = rate,
		.freq = is_frequency,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	const size_t size = sizeof attr + 16,
		     start = sizeof(struct perf_header);

	data = fopen("x.perf.data", "w+");
	dump = fopen("jit-7.dump", "w");
	fwrite(&(struct perf_header){ PERF_MAGIC,
				      start,
				      size,
				      { start, size },
				      { start + size } },
	       start, 1, data);
	fwrite(&attr, sizeof attr, 1, data);
	fwrite(&(struct perf_section){ 0 }, 16, 1, data);
	fwrite((const uint64_t[]){ PAIR(0x4a695444, 1), 40, 0, 0, 0 }, 40, 1,
	       dump);
	put_record(PERF_RECORD_MMAP, 0,
		   WORD_LIST(PAIR(7, 7), 0x9000, 0x1000, 0, word_of("/jit-7.d"),
			     word_of("ump"), PAIR(7, 7), 1));
	put_code(2, 0x1000, "JS:main");
}

static void begin(void)
{
	begin_with(10000, true);
}

static void end(void)
{
	const long size = ftell(data);
	struct perf_header header;

	rewind(data);
	ck_assert(fread(&header, sizeof header, 1, data));
	header.data.size = (uint64_t)size - header.data.offset;
	rewind(data);
	fwrite(&header, sizeof header, 1, data);
	fclose(data);
	fclose(dump);
}

static struct perf_summary summary;
static struct analysis analysis;
static struct totals totals;

/* Analyse the recording. Returns its folded stacks, or what is wrong with it.
 */
static const char *fold(void)
{
	static char text[4096];
	const struct perf_input input = { "x.perf.data", "x", ".", &summary };
	const char *fault = summary_read(input.data, &summary);

	totals_free(&totals);
	analysis_free(&analysis);
	if (summary.readable) {
		FILE *out = fmemopen(text, sizeof text, "w");

		*text = '\0';
		ck_assert(!perf_input_analyse(&analysis, &input, NULL) &&
			  !totals_compute(&totals, &analysis.profile) &&
			  !folded_write(out, &totals));
		fclose(out);
	}
	summary_free(&summary);
	return summary.readable ? text : fault;
}

TEST(code_is_found_by_time_whatever_the_order_of_the_samples)
{
	begin();
	put_code(10, 0x2000, "JS:~old");
	put_code(20, 0x2040, "JS:~new");
	put_code(30, 0x3000, "JS:*old");
	put_sample(7, 25, 0x2050, 0x1100);
	put_sample(7, 15, 0x2050, 0x1010);
	put_sample(7, 5, 0x2050, 0x1010);
	put_sample(7, 20, 0x2050, 0x1010);
	put_sample(7, 35, 0x3000, 0x1010);
	end();
	assert_same(fold(), "main;new 2\nmain;old 2\nmain;[unknown] 1\n");
}

TEST(child_has_what_its_parent_had_until_it_execs)
{
	begin();
	put_code(10, 0x2000, "JS:old");
	put_code(30, 0x2000, "JS:new");
	put_sample(8, 35, 0x2000, 0x1010);
	put_sample(8, 45, 0x2000, 0x1010);
	put_sample(9, 35, 0x2000, 0x1010);
	put_record(PERF_RECORD_FORK, 0, WORD_LIST(PAIR(8, 7), PAIR(8, 7), 20));
	put_record(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
		   WORD_LIST(PAIR(8, 8), word_of("sh"), PAIR(8, 8), 40));
	end();
	assert_same(fold(), "main;old 1\n[unknown] 2\n");
}

TEST(code_is_inherited_through_64_forks)
{
	begin();
	for (uint32_t pid = 8; pid <= 7 + 65; pid++)
		put_record(PERF_RECORD_FORK, 0,
			   WORD_LIST(PAIR(pid, pid - 1), PAIR(pid, pid - 1),
				     20 + pid));
	put_sample(7 + 64, 100, 0x1000, 0);
	put_sample(7 + 65, 100, 0x1000, 0);
	end();
	assert_same(fold(), "main 1\n[unknown] 1\n");
}

TEST(map_over_its_limit_is_not_used)
{
	begin();
	put_sample(7, 5, 0x2000, 0x1010);
	end();
	shell("echo >>jit-7.dump; echo 2000 100 JS:late >perf-7.map");
	assert_same(fold(), "main;late 1\n");
	shell("truncate -s 2G perf-7.map");
	assert_same(fold(), "main;[unknown] 1\n");
}

TEST(chain_that_goes_astray_is_not_a_cut_stack)
{
	uint64_t words[5 + DEFAULT_STACK_LIMIT] = {
		PAIR(7, 7),	   5,	  100000, 1 + DEFAULT_STACK_LIMIT,
		PERF_CONTEXT_USER, 0x1000
	};

	begin();
	put_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, words,
		   sizeof words);
	words[LENGTH(words) - 1] = 0x1010;
	put_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, words,
		   sizeof words);
	end();
	ck_assert(starts_with(fold(), "main 1\n[cut stack];main;[unknown];"));
}

TEST(late_ticks_weigh_in_and_are_not_lost)
{
	begin();
	put_sample(7, 5, 0x1000, 0);
	put_record(
		PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
		WORD_LIST(PAIR(7, 7), 6, 300000, 2, PERF_CONTEXT_USER, 0x1000));
	put_record(PERF_RECORD_LOST_SAMPLES, 0, WORD_LIST(7));
	end();
	assert_same(fold(), "main 4\n");
	ck_assert_uint_eq(summary.late_ticks, 2);
	ck_assert_uint_eq(summary.lost, 5);
}

static const uint64_t counts[] = { 9999, 10000 };

TEST_LABELLED(count_that_the_timer_cannot_keep_gives_no_times, LENGTH(counts),
	      row ? "10000 ns" : "9999 ns")
{
	begin_with(counts[row], false);
	put_sample(7, 5, 0x1000, 0);
	end();
	ck_assert(starts_with(fold(), "main "));
	ck_assert_int_eq(analysis.profile.unit == UNIT_NANOSECONDS,
			 counts[row] == 10000);
}

TEST(file_cut_at_any_byte_gives_its_whole_samples_or_a_cause)
{
	enum {
		SAMPLE = 64
	};

	begin();

	const long first = ftell(data);

	for (int i = 0; i < 3; i++)
		put_sample(7, 5, 0x1000, 0);
	end();
	ck_assert_pstr_eq(summary_read("x.perf.data", &summary), NULL);
	summary_free(&summary);
	for (int64_t size = path_size("x.perf.data") - 1; size >= 0; size--) {
		char expected[32] = "";

		ck_assert(!truncate("x.perf.data", size));
		ck_assert(summary_read("x.perf.data", &summary));
		summary_free(&summary);
		if (size >= first + SAMPLE)
			sprintf(expected, "main %d\n",
				(int)(size - first) / SAMPLE);
		if (summary.readable)
			assert_same(fold(), expected);
		else
			ck_assert_int_lt(size, first);
	}
}

TEST(loading_of_symbols_can_be_cancelled_before_they_are_sorted)
{
	struct supervisor sv;
	struct task task = { &sv };
	struct object object = { "/proc/self/exe" };

	ck_assert(!supervisor_open(&sv));
	kill(getpid(), SIGTERM);
	ck_assert(!symbols_find(&object, 0, ".", &task));
	ck_assert(task.cancelled && object.symbols.count && !object.loaded);
	object_free(&object);
	supervisor_close(&sv);
}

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
	const char *lines;
} file_names[] = {
	{ "freed", BYTES(FREED "main.js"), BYTES(FREED "main.js"),
	  "11 12 13 " },
	{ "repeated, as in node 18", BYTES("/srv/my/service/main.js"),
	  BYTES("\377"), "11 12 13 " },
	{ "freed, of another file", BYTES(FREED "util.js"),
	  BYTES("/srv/my/service/main.js"), "12 13 " },
};

TEST_ROWS(lines_survive_v8s_odd_file_names, file_names)
{
	const char name[32] = "JS:*f /srv/my/service/main.js:1";
	const size_t size = 32 + 3 * 16 + file_names[row].first_size +
			    2 * file_names[row].rest_size;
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
	end();
	fold();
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
} pauses[] = {
	{ "idle", SLEEPS, 1000, 0x1010, "70000 60000 " },
	{ "preempted", PREEMPTED, 30000, 0x1010, "160000 " },
	{ "short wait in JavaScript", SLEEPS, 200, 0x1010, "130200 " },
	{ "short sleep in the event loop", SLEEPS, 200, 0x5000,
	  "70000 60000 " },
	{ "long pause without records", 0, 30000, 0x1010, "70000 60000 " },
	{ "jitter without records", 0, 200, 0x5000, "130200 " },
};

TEST_ROWS(only_going_idle_ends_a_blocked_stretch, pauses)
{
	stretch_list blocked = { 0 };
	char lengths[64] = "", *at = lengths;
	uint64_t time = 1000;

	begin();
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
