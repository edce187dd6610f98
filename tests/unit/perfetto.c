/* What tp-bench reads from Perfetto. */
#include "cmd/tp-bench/heap-profile.h"
#include "cmd/tp-bench/load-line.h"
#include "tests/support/test.h"

static const struct {
	const char *file, *seconds;
	double megabytes;
} outputs[] = {
	{ "good", "25.07", 30 },     { "tty", "0.60", 0.3 },
	{ "sortonly", "0.03", 0.3 }, { "empty", "0.00", 0 },
	{ "corrupt", NULL, 0 },
};

TEST_EACH(real_output_is_understood, outputs)
{
	const char *text =
		shell("cat $TESTS/data/shell-v25-%s.stderr", outputs[row].file);
	struct load load = { 0 };

	ck_assert_int_eq(load_line_parse(text, &load),
			 outputs[row].seconds ? LOAD_LINE_TIMED
					      : LOAD_LINE_NONE);
	assert_same(load.seconds_text,
		    outputs[row].seconds ? outputs[row].seconds : "");
	ck_assert_double_eq(load.megabytes, outputs[row].megabytes);
}

static const struct {
	const char *line;
	enum load_line kind;
} lines[] = {
	{ "Trace loaded: 0.00 MB in 0.00s (-nan MB/s)", LOAD_LINE_TIMED },
	{ "x Trace loaded: 1.00 MB in 0.00s (inf MB/s)", LOAD_LINE_TIMED },
	{ "Trace loaded: 30.00 MB (1.2 MB/s)", LOAD_LINE_UNTIMED },
	{ "Trace loaded: 1.0.0 MB in 1s", LOAD_LINE_UNTIMED },
	{ "Trace loaded: 1 MB in 0.000000000000000000000000000001s",
	  LOAD_LINE_UNTIMED },
	{ "Loading trace: 30.00 MB", LOAD_LINE_NONE },
};

TEST_EACH(odd_lines_are_told_apart, lines)
{
	struct load load;

	ck_assert_int_eq(load_line_parse(lines[row].line, &load),
			 lines[row].kind);
}

TEST(cut_profile_is_found)
{
	char file[135] = "\n\2ab\n\200\1";

	for (size_t size = 1; size <= sizeof file; size++) {
		write_file("file", file, size);
		ck_assert_pstr_eq(
			profile_fault("file"),
			size == 4 || size == sizeof file ? NULL : "cut short");
	}
}
