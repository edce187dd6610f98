/* The names and the files of tracy-capture-run. */
#include "cmd/tracy-capture-run/record/capture-tool.h"
#include "cmd/tracy-capture-run/record/trace-name.h"
#include "tests/support/test.h"

static const char *const names[][2] = {
	{ "//runtime/src:bench", "runtime-src-bench" },
	{ "  a b\tc  ", "a-b-c" },
	{ "a: b", "a--b" },
	{ "a // b", "a-b" },
	{ "a///b", "a-b" },
	{ "--a--b_c.d--", "a--b_c.d" },
	{ "héllo", "h-llo" },
	{ "../x", "..-x" },
	{ "///", "trace" },
	{ "", "trace" },
};

TEST_EACH(name_is_cleaned, names)
{
	assert_same(trace_name_clean(names[row][0]).text, names[row][1]);
}

TEST(long_name_is_cut)
{
	ck_assert_uint_eq(
		strlen(trace_name_clean(shell("printf %%0500d 1")).text), 199);
}

TEST(every_cut_but_one_between_blocks_is_found)
{
	static const char file[] = "tr\375P\1\4\3\0\0\0abc\2\0\0\0de";
	const size_t first_block_end = 13;

	assert_same(tracefile_fault("file"), "missing");
	for (size_t size = 0; size < sizeof file; size++) {
		write_file("file", file, size);
		if (size == first_block_end || size == sizeof file - 1)
			ck_assert_ptr_null(tracefile_fault("file"));
		else
			assert_same(tracefile_fault("file"),
				    size ? "cut short" : "empty");
	}
}

TEST(older_headers_are_checked_and_unknown_ones_pass)
{
	write_file("file", "tZst\1\0\0\0a", 9);
	ck_assert_ptr_null(tracefile_fault("file"));
	write_file("file", "tlZ\4\2\0\0\0a", 9);
	assert_same(tracefile_fault("file"), "cut short");
	write_file("file", "something new", 13);
	ck_assert_ptr_null(tracefile_fault("file"));
}
