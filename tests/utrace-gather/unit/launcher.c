/* Splitting --launcher into words. */
#include "cmd/utrace-gather/gather/launcher.h"
#include "tests/support/test.h"

static const char *const launchers[] = {
	"a  b\tc ",   "'a b' \"c d\" e\\ f",	      "a '' \"\"",
	"a'b'\"c\"d", "a \"\\\" \\$ \\\\ \\x\" '\\'", "a \\\n b\\\nc",
	"a X=1",
};

/* The shell is the reference. */
TEST_STRINGS(launcher_is_split_as_a_shell_does, launchers)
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
