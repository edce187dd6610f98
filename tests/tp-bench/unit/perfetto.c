/* tp-bench's parsers for the shell's load line and for heap profiles. */
#include <fcntl.h>

#include "cmd/tp-bench/heap-profile.h"
#include "cmd/tp-bench/load-line.h"
#include "tests/support/test.h"

/* Each row names a file of what v25 printed: data/shell-v25-NAME.stderr. */
static const struct {
	const char *name;
	enum load_line kind;
	const char *seconds;
	double megabytes;
} outputs[] = {
	{ "good", LOAD_LINE_TIMED, "25.07", 30 },
	{ "tty", LOAD_LINE_TIMED, "0.60", 0.3 },
	{ "sortonly", LOAD_LINE_TIMED, "0.03", 0.3 },
	{ "empty", LOAD_LINE_TIMED, "0.00", 0 },
	{ "corrupt", LOAD_LINE_NONE, "", 0 },
};

TEST_ROWS(real_output_is_parsed, outputs)
{
	const char *text =
		shell("cat $TESTS/data/shell-v25-%s.stderr", outputs[row].name);
	struct load load = { 0 };

	ck_assert_str_ne(text, "");
	ck_assert_int_eq(load_line_parse(text, &load), outputs[row].kind);
	assert_same(load.seconds_text, outputs[row].seconds);
	ck_assert_double_eq(load.megabytes, outputs[row].megabytes);
}

static const struct {
	const char *name, *line;
	enum load_line kind;
} lines[] = {
	{ "rate of -nan", "Trace loaded: 0.00 MB in 0.00s (-nan MB/s)",
	  LOAD_LINE_TIMED },
	{ "prefix and infinite rate",
	  "x Trace loaded: 1.00 MB in 0.00s (inf MB/s)", LOAD_LINE_TIMED },
	{ "no time, as in v21", "Trace loaded: 30.00 MB (1.2 MB/s)",
	  LOAD_LINE_UNTIMED },
	{ "malformed size", "Trace loaded: 1.0.0 MB in 1s", LOAD_LINE_UNTIMED },
	{ "too many digits",
	  "Trace loaded: 1 MB in 0.000000000000000000000000000001s",
	  LOAD_LINE_UNTIMED },
	{ "progress line", "Loading trace: 30.00 MB", LOAD_LINE_NONE },
};

TEST_ROWS(unusual_line_is_classified, lines)
{
	struct load load;

	ck_assert_int_eq(load_line_parse(lines[row].line, &load),
			 lines[row].kind);
}

TEST(profile_is_whole_only_if_it_ends_with_a_packet)
{
	/* A packet of 2 bytes ends at 4, and one of 128 bytes ends the file. */
	const char bytes[135] = "\n\2ab\n\200\1";

	for (size_t size = 1; size <= sizeof bytes; size++) {
		const bool is_whole = size == 4 || size == sizeof bytes;

		write_file("file", bytes, size);

		const int fd = open("file", O_RDONLY | O_CLOEXEC);

		ck_assert_pstr_eq(heap_profile_check(fd).defect,
				  is_whole ? NULL : "cut short");
		close(fd);
	}
}
