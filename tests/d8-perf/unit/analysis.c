/* The analysis of d8-perf, on recordings that are made up record by record. */
#include "cmd/d8-perf/symbol/symbols.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/supervisor.h"
#include "tests/d8-perf/unit/records.h"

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
