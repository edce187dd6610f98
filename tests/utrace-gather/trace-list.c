/*
 * The trace list in each form that an editor may save it. These tests run the
 * binary, because its iconv() is musl's and that of the unit suites is not.
 */
#include "tests/support/test.h"

/* Gather the list, which must name real files, and return the result names. */
static const char *gather_names(void)
{
	return shell(
		"utrace-gather gather_all --traces-list list --traces-dir . --results r --alias x --loops 1 --kmsg /dev/null --settle 0 --quiet "
		"--launcher 'puppet append %%MESA_GPU_TRACEFILE 0,0,0,start_x, say' >out; LC_ALL=C ls r | tr '\\n' '|'");
}

/* Each command turns a clean list into one as some program would save it. */
static const struct {
	const char *name, *command;
} formats[] = {
	{ "clean", "cat" },
	{ "CRLF", "sed 's/$/\\r/'" },
	{ "CR", "tr '\\n' '\\r'" },
	{ "no last newline", "head -c -1" },
	{ "UTF-8 with a mark", "sed '1s/^/\\xef\\xbb\\xbf/'" },
	{ "blanks", "sed 's/^/ \\t/; s/$/\\xc2\\xa0 /; G'" },
	{ "UTF-16 with CRLF", "sed 's/$/\\r/' | iconv -f utf-8 -t utf-16" },
	{ "UTF-16BE with a mark",
	  "sed '1s/^/\\xef\\xbb\\xbf/' | iconv -f utf-8 -t utf-16be" },
	{ "UTF-16LE", "iconv -f utf-8 -t utf-16le" },
	{ "UTF-16BE", "iconv -f utf-8 -t utf-16be" },
	{ "UTF-16 joined", "split -l 1 --filter 'iconv -f utf-8 -t utf-16'" },
	{ "UTF-16 with an odd byte", "{ iconv -f utf-8 -t utf-16; echo; }" },
	{ "UTF-16 with half a pair",
	  "{ printf '\\377\\376#\\0=\\330\\n\\0'; iconv -f utf-8 -t utf-16le; }" },
	{ "Windows-1252", "iconv -f utf-8 -t cp1252" },
	{ "quoted", "sed 's/.*/\"&\"/'" },
	{ "backslashes", "tr / '\\\\'" },
	{ "comments", "sed 's|$| // why|; 1i; off\\n# off\\n  // off'" },
};

TEST_ROWS(list_reads_the_same_however_it_was_saved, formats)
{
	shell("mkdir sub; printf '%%s\\n' _x ./y sub/z 'my café – 1.rdc' | tee clean | xargs -d '\\n' touch;"
	      "cat clean | %s >list",
	      formats[row].command);
	assert_same(gather_names(), "_x|my café – 1.rdc|sub_z|y|");
}

TEST(names_on_disk_win_over_respelling)
{
	shell("printf 'caf\\351\\n\"q\"\\na\\\\b\\nx#1;2\\n' | tee list | xargs -d '\\n' touch");
	assert_same(gather_names(), "\"q\"|a\\b|caf\351|x#1;2|");
}

TEST(utf16_may_have_chinese_and_surrogate_pairs)
{
	shell("touch 游戏😀; echo 游戏😀 | iconv -f utf-8 -t utf-16 >list");
	assert_same(gather_names(), "游戏😀|");
}

TEST(absolute_path_ignores_the_folder)
{
	shell("echo /dev/null >list");
	assert_same(gather_names(), "dev_null|");
}
