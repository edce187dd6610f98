/*
 * The syntax of --fault-pattern, and the built-in patterns. These tests run the
 * binary, because its regcomp() is musl's and that of the unit suites is not.
 */
#include "tests/support/test.h"

#define GATHER                                                                 \
	"utrace-gather gather --name n --results r --alias x --kmsg kmsg --settle 0 "

/* Gather a command that writes an event and logs a message as the kernel's. */
static bool is_fault(const char *pattern, const char *message)
{
	setenv("PATTERN", pattern, 1);
	setenv("MESSAGE", message, 1);
	write_file("kmsg", "", 0);

	const struct run *r = run(
		GATHER
		"--fault-pattern \"$PATTERN\" puppet append %%MESA_GPU_TRACEFILE 0,0,0,start_x, append kmsg \"3,1,1,-;$MESSAGE\"");

	if (r->status)
		assert_has(r->err, "GPU fault: ");
	return r->status;
}

static const struct {
	const char *pattern, *fault, *harmless;
} patterns[] = {
	{ "^(gpu|npu) [0-9]{2,3}$", "npu 123", "npu 1234" },
	{ "\\bring \\d+\\s\\S", "a ring 12 x", "string 12 x" },
	{ "\\w\\W\\D", "a-b", "a-1" },
	{ "[[:upper:]][^[:digit:]]", "Ab", "A1" },
	{ "x(a|)y()", "xy", "xby" },
	{ "xa+?y", "xaay", "xy" },
	{ "xa{2}?y", "xaay", "xy" },
	{ "x}?y", "xy", "x}}y" },
	{ "\\<3\\>", "<3>", "3" },
	{ "\\a\\e\\f\\n\\r\\t\\B\\x41", "aefnrtBx41", "A" },
	{ "a\\.\\(\\\\n", "a.(\\n", "ab(\\n" },
	{ "^[a-c-_]+$", "a-_", "d" },
	{ "^[[:digit:]-x]+$", "1-x", "a" },
	{ "^[]-]+$", "]-", "a" },
	{ "^[[.=]+$", "[.=", "a" },
	{ "^[z-a1]$", "1", "m" },
	{ "^[\\d]$", "\\", "1" },
	{ "caf..$", "caf\\xc3\\xa9", "cafe" },
	{ "^(\\w{1,32} ){2,8}$", "one two ", "one " },
};

TEST_ROWS_BY(pattern_matches_what_the_manual_says, patterns, pattern)
{
	ck_assert(is_fault(patterns[row].pattern, patterns[row].fault));
	ck_assert(!is_fault(patterns[row].pattern, patterns[row].harmless));
}

static const char *const bad_patterns[] = {
	"(",
	"[a",
	"[[:odd:]]",
	"*a",
	"a{2",
	"a{3,2}",
	"a{256}",
	"a{",
	"\\",
	"(a)\\1",
	"(((a{255}){255}){255})",
	"((a?){255}){255}",
};

TEST_STRINGS(bad_pattern_is_refused, bad_patterns)
{
	setenv("PATTERN", bad_patterns[row], 1);
	assert_refused(GATHER,
		       &(struct refusal){ "--fault-pattern \"$PATTERN\" true",
					  2, "--fault-pattern '" });
}

TEST(memory_limit_for_compiling_does_not_reach_the_command)
{
	char usual[32];

	snprintf(usual, sizeof usual, "%s", shell("ulimit -v"));
	shell("touch kmsg;" GATHER
	      "--fault-pattern x sh -c 'ulimit -v; echo 0,0,0,start_x, >$MESA_GPU_TRACEFILE'");
	assert_same(shell("cat r/n/*.log"), usual);
}

static const struct {
	const char *name, *faults_per_record;
} logs[] = { { "faults", "1" }, { "benign", "0" } };

TEST_ROWS(each_sample_record_is_judged_rightly, logs)
{
	assert_same(
		shell("touch kmsg; grep '^[0-7],' $TESTS/data/kmsg-%s.txt | while read -r record; do " GATHER
		      "puppet append %%MESA_GPU_TRACEFILE 0,0,0,start_x, append kmsg \"$record\" 2>&1 | grep -c 'GPU fault: ' || :; done | sort -u",
		      logs[row].name),
		logs[row].faults_per_record);
}
