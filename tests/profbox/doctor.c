/* profbox --doctor, and the applets' errors that share its remedies. */
#include "tests/support/test.h"

#define BARE "env PATH=/nowhere $(command -v puppet) "
#define DOCTOR "exec $(command -v profbox) --doctor --json - "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_isolate();
}

TEST(every_applet_has_a_row)
{
	assert_same(
		shell("profbox --doctor --json - 2>report | jq -r '.backends[1:][].applet' | uniq"),
		shell("profbox --list"));
	shell("grep -E '^tracy-capture-run +capture +ready$' report; grep -E '^gil-trace +systrace +ready$' report");
	assert_same(shell("ls -A"), "report");
}

static const struct {
	const char *name;
	const char *command, *need, *remedy;
} problems[] = {
	{ "no perf", BARE, "perf", "linux-perf" },
	{ "no tracy-capture", BARE, "tracy-capture", "IREE_TRACY_CAPTURE" },
	{ "no sysTrace", BARE, "sysTrace_cli", "sysTrace" },
	{ "sampling in Docker", BARE "filter docker ", "sampling",
	  "--cap-add PERFMON" },
	{ "sampling on Android",
	  "ANDROID_ROOT=/system " BARE "filter paranoid ", "sampling",
	  "setprop security.perf_harden 0" },
	{ "not root on Android",
	  "ANDROID_ROOT=/system " BARE "filter not-root ", "root", "adb root" },
	{ "kernel log in Docker",
	  "unshare --mount sh -c 'mount -t tmpfs none /dev; exec \"$@\"' - " BARE
	  "filter docker ",
	  "kernel log", "--cap-add SYSLOG" },
	{ "breakpoints in Docker", BARE "filter docker ", "breakpoints",
	  "--cap-add PERFMON" },
	{ "context switches in Docker", BARE "filter docker ",
	  "context switches", "--cap-add PERFMON" },
	{ "loopback down", "unshare --net " BARE, "loopback",
	  "ip link set lo up" },
	{ "containers without rights",
	  "setpriv --bounding-set=-sys_admin " BARE, "other containers",
	  "inside that container" },
	{ "no subreaper", BARE "filter no-subreaper ", "subreaper",
	  "qemu-user" },
	{ "broken tracy-capture", "IREE_TRACY_CAPTURE=./broken puppet ",
	  "tracy-capture", "suits this machine" },
};

TEST_ROWS(problem_comes_with_its_remedy, problems)
{
	shell("printf '#!/bin/sh\\nexit 127' >broken; chmod +x broken; %s" DOCTOR
	      ">j 2>report",
	      problems[row].command);

	const char *remedy = shell(
		"jq -r '.backends[].needs[] | select(.name == \"%s\" and (.met | not)).remedy' j | uniq",
		problems[row].need);

	assert_has(remedy, problems[row].remedy);
	assert_has(shell("cat report"), remedy);
}

TEST(unmet_requirement_is_not_ready_and_optional_one_is_limited)
{
	assert_same(shell(BARE
			  "filter no-subreaper " DOCTOR
			  "| jq -c '[.backends[0:2][] | [.ready, .status]]'"),
		    "[[true,\"limited\"],[false,\"not ready\"]]");
}

static const struct refusal refusals[] = {
	{ "--json j --list", 2, "goes with --doctor" },
	{ "--doctor --json no/j", 1, "cannot create no/j" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	assert_refused("profbox", &refusals[row]);
}
