/* Cleaning trace names, and detecting a truncated .tracy file. */
#include "cmd/tracy-capture-run/record/capture-tool.h"
#include "cmd/tracy-capture-run/record/trace-name.h"
#include "tests/support/test.h"

static const struct {
	const char *given, *cleaned;
} names[] = {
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

TEST_ROWS_BY(name_is_cleaned, names, given)
{
	assert_same(trace_name_clean(names[row].given).text,
		    names[row].cleaned);
}

TEST(long_name_is_cut)
{
	ck_assert_uint_eq(
		strlen(trace_name_clean(shell("printf %%0500d 1")).text), 199);
}

TEST(truncation_is_detected_except_between_blocks)
{
	static const char file[] = "tr\375P\1\4\3\0\0\0abc\2\0\0\0de";
	const size_t first_block_end = 13;

	assert_same(capture_file_problem("file"), "missing");
	for (size_t size = 0; size < sizeof file; size++) {
		write_file("file", file, size);
		if (size == first_block_end || size == sizeof file - 1)
			ck_assert_ptr_null(capture_file_problem("file"));
		else
			assert_same(capture_file_problem("file"),
				    size ? "cut short" : "empty");
	}
}

TEST(older_headers_are_checked_and_unknown_ones_pass)
{
	write_file("file", "tZst\1\0\0\0a", 9);
	ck_assert_ptr_null(capture_file_problem("file"));
	write_file("file", "tlZ\4\2\0\0\0a", 9);
	assert_same(capture_file_problem("file"), "cut short");
	write_file("file", "something new", 13);
	ck_assert_ptr_null(capture_file_problem("file"));
}
