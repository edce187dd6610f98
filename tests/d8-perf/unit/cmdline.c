/* Splitting d8-perf's command line, and repairing a jitdump from a perf map. */
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "cmd/utrace-gather/gather/launcher.h"
#include "lib/base/path.h"
#include "tests/support/test.h"

/* In these lines, sh is the engine and cat is some other program on PATH. */
static const struct {
	const char *line, *for_perf, *command;
	unsigned traits;
} lines[] = {
	{ "sh -x a.js -- cat", "", "sh -x a.js -- cat", 0 },
	{ "missing a.js", "", "missing a.js", 0 },
	{ "-g sh a.js", "-g", "sh a.js", 0 },
	{ "-g missing a.js", "-g", "missing a.js", 0 },
	{ "-e cat sh a.js", "-e cat", "sh a.js", PERF_TAKES_VALUE },
	{ "-ge cat sh", "-ge cat", "sh", PERF_TAKES_VALUE },
	{ "-eabc sh", "-eabc", "sh", 0 },
	{ "--event cat sh", "--event cat", "sh", PERF_TAKES_VALUE },
	{ "--event=cat sh", "--event=cat", "sh", 0 },
	{ "--switch-events sh a.js -- cat", "--switch-events", "sh a.js -- cat",
	  0 },
	{ "--new 12 sh a.js", "--new 12", "sh a.js", 0 },
	{ "--new cat -- sh a.js", "--new cat", "sh a.js", 0 },
	{ "-g -- sh a.js -- x", "-g", "sh a.js -- x", 0 },
	{ "-ga sh", "-ga", "sh", PERF_NEEDS_PARENT | PERF_SEES_OTHERS },
	{ "--delay=5 sh", "--delay=5", "sh", PERF_NEEDS_PARENT },
	{ "-Iax sh", "-Iax", "sh", 0 },
	{ "-e", "-e", "", PERF_TAKES_VALUE },
};

static void assert_words(const char *const *list, const char *expected)
{
	char *line = argv_quote(list ? list : STRINGS(NULL));

	assert_same(line, expected);
	free(line);
}

TEST_ROWS_BY(command_is_separated_from_perf_arguments, lines, line)
{
	struct strvec perf_args = { 0 };
	struct launcher typed;

	ck_assert(!launcher_split(&typed, lines[row].line));
	assert_words(perf_args_split(typed.argv.list, &perf_args),
		     lines[row].command);
	assert_words(perf_args.list, lines[row].for_perf);
	ck_assert_uint_eq(perf_args_traits(perf_args.list), lines[row].traits);
	strvec_free(&perf_args);
	launcher_free(&typed);
}

/* Repair the file "dump" from "map". Returns the number of names recovered. */
static uint64_t repair_dump(void)
{
	const struct dump dump = { .pid = 7, .time = 100 };
	uint64_t recovered = 0;

	ck_assert(!jitdump_repair("dump", "map", &dump, &recovered));
	return recovered;
}

/* tests/d8-perf/any-node.c checks that perf accepts a repaired jitdump. */
TEST(dump_cut_anywhere_is_repaired_to_the_same_bytes)
{
	enum {
		HEADER = 40,
		LOAD = 56 + sizeof "one" + 8,
		WHOLE = HEADER + 3 * LOAD
	};

	shell("printf '1000 8 one\\nnoise\\n2000 8 two\\n3000 8 six\\n4000 8 unfini' >map; : >dump");
	ck_assert_uint_eq(repair_dump(), 3);
	ck_assert_int_eq(path_size("dump"), WHOLE);
	ck_assert_uint_eq(repair_dump(), 0);
	shell("cp dump whole");
	for (int size = 1; size < WHOLE; size += 5) {
		if (size >= HEADER && (size - HEADER) % LOAD == 0)
			continue;
		ck_assert(!truncate("dump", size));
		ck_assert_int_eq((int)repair_dump(),
				 size < HEADER ? 3
					       : 3 - (size - HEADER) / LOAD);
		shell("cmp dump whole");
	}
}

TEST(size_in_a_damaged_map_does_not_fill_the_disk)
{
	shell("echo 1000 10000000 one >map; : >dump");
	ck_assert_uint_eq(repair_dump(), 1);
	ck_assert_int_eq(path_size("dump"), 40 + 56 + sizeof "one" + (1 << 28));
	ck_assert_int_lt(strtol(shell("du -k dump"), NULL, 10), 8192);
}

TEST(file_that_is_not_a_jitdump_is_left_alone)
{
	shell("echo 1000 8 one >map; printf %%0100d 1 >dump");
	ck_assert_uint_eq(repair_dump(), 0);
	ck_assert_int_eq(path_size("dump"), 100);
}
