/* What utrace-gather reads from people: the launcher and the list. */
#include "cmd/utrace-gather/gather/launcher.h"
#include "cmd/utrace-gather/trace-list.h"
#include "tests/support/test.h"

static const char *const launchers[] = {
	"a  b\tc ",   "'a b' \"c d\" e\\ f",	      "a '' \"\"",
	"a'b'\"c\"d", "a \"\\\" \\$ \\\\ \\x\" '\\'", "a \\\n b\\\nc",
	"a X=1",
};

/* The shell is the reference. */
TEST_EACH(launcher_is_split_as_a_shell_does, launchers)
{
	struct launcher launcher;
	char split[128] = "", *end = split;

	ck_assert(!launcher_split(&launcher, launchers[row]));
	for (size_t i = 0; i < launcher.argv.count; i++)
		end += sprintf(end, "[%s]", launcher.argv.list[i]);
	assert_same(split, shell("printf '[%%s]' %s", launchers[row]));
	launcher_free(&launcher);
}

TEST(launcher_has_assignments_and_no_expansion)
{
	struct launcher launcher;

	ck_assert(!launcher_split(&launcher, "A=1 _b='x y' 'C=2' $HOME *|~"));
	ck_assert(launcher.env.count == 2 && launcher.argv.count == 3);
	assert_same(launcher.env.list[1], "_b=x y");
	assert_same(launcher.argv.list[0], "C=2");
	assert_same(launcher.argv.list[1], "$HOME");
	assert_same(launcher.argv.list[2], "*|~");
	launcher_free(&launcher);
}

static const char *read_names(void)
{
	static char names[256];
	struct trace_list list;
	char *end = names;

	ck_assert(!list_read(&list, "list", "."));
	for (size_t i = 0; i < list.count; i++) {
		ck_assert_msg(!access(list.traces[i].path, F_OK), "no %s",
			      list.traces[i].path);
		end += sprintf(end, "[%s]", list.traces[i].name);
	}
	list_free(&list);
	return names;
}

/* Each turns a clean list into one as some program would save it. */
static const char *const savers[] = {
	"cat",
	"sed 's/$/\\r/'",
	"tr '\\n' '\\r'",
	"head -c -1",
	"sed '1s/^/\\xef\\xbb\\xbf/'",
	"sed 's/^/ \\t/; s/$/\\xc2\\xa0 /; G'",
	"sed 's/$/\\r/' | iconv -f utf-8 -t utf-16",
	"sed '1s/^/\\xef\\xbb\\xbf/' | iconv -f utf-8 -t utf-16be",
	"iconv -f utf-8 -t utf-16le",
	"iconv -f utf-8 -t utf-16be",
	"iconv -f utf-8 -t cp1252",
	"sed 's/.*/\"&\"/'",
	"tr / '\\\\'",
	"sed 's|$| // why|; 1i; off\\n# off\\n  // off'",
};

TEST_EACH(list_reads_the_same_however_it_was_saved, savers)
{
	shell("mkdir sub; printf '%%s\\n' _x ./y sub/z 'my café – 1.rdc' | tee clean | xargs -d '\\n' touch;"
	      "cat clean | %s >list",
	      savers[row]);
	assert_same(read_names(), "[_x][y][sub_z][my café – 1.rdc]");
}

TEST(names_on_disk_win_over_respelling)
{
	shell("printf 'caf\\351\\n\"q\"\\na\\\\b\\nx#1;2\\n' | tee list | xargs -d '\\n' touch");
	assert_same(read_names(), "[caf\351][\"q\"][a\\b][x#1;2]");
}

TEST(utf16_has_more_than_one_plane)
{
	shell("touch 😀; echo 😀 | iconv -f utf-8 -t utf-16 >list");
	assert_same(read_names(), "[😀]");
}

TEST(absolute_path_ignores_the_folder)
{
	shell("echo /dev/null >list");
	assert_same(read_names(), "[dev_null]");
}
