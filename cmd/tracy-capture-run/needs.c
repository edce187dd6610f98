#include "cmd/tracy-capture-run/needs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/profbox/applets.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

bool find_capture_tool(char path[PATH_MAX], const char *named,
		       struct problem *problem)
{
	const char *variable = getenv("IREE_TRACY_CAPTURE");

	if (named)
		return program_find_here_first(path, named) ||
		       problem_set(problem,
				   "correct the path, or leave the option out",
				   "cannot use --capture-tool %s: %m", named);
	if (variable && *variable) {
		if (program_find_here_first(path, variable))
			return true;
		warning("ignoring IREE_TRACY_CAPTURE=%s: %m", variable);
	}
	return program_find(path, "iree-tracy-capture", NULL) ||
	       program_find(path, "tracy-capture", NULL) ||
	       problem_set(
		       problem,
		       "build it from the source of your client's Tracy release, and put it on PATH "
		       "or name it with --capture-tool or IREE_TRACY_CAPTURE",
		       "tracy-capture was not found");
}

int check_named_tool(const char *named)
{
	char path[PATH_MAX];
	struct problem problem;

	return !named || find_capture_tool(path, named, &problem)
		       ? 0
		       : problem_fail(&problem);
}

bool has_loopback(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	if (loopback_is_up())
		return true;

	const int error = errno;
	const char *remedy = "allow this process TCP sockets on loopback";

	if (error == ENETUNREACH)
		remedy = "run as root: ip link set lo up";
	else if (platform_detect() == PLATFORM_ANDROID)
		remedy =
			"run it from adb shell, or in an app with android.permission.INTERNET";
	return problem_set(problem, remedy,
			   "cannot reach " LOOPBACK_ADDRESS ": %s",
			   strerror(error));
}

/* Run without arguments, tracy-capture prints its usage and exits with 1. */
static bool has_tool(struct supervisor *sv, struct problem *problem)
{
	char tool[PATH_MAX];

	return find_capture_tool(tool, NULL, problem) &&
	       need_tool_to_run(sv, STRINGS(tool), STATUS_CANNOT_RUN - 1,
				problem);
}

static bool has_terminal(struct supervisor *sv, struct problem *problem)
{
	struct child_output output = { .fd = -1 };
	int fd = child_output_open(&output, true);

	(void)sv;
	if (fd >= 0)
		close(fd);
	child_output_close(&output);
	return output.terminal ||
	       problem_set(
		       problem, "mount devpts on /dev/pts, with /dev/ptmx",
		       "without a pseudo-terminal, noticing that no client connected takes the whole --capture-exit-timeout");
}

const struct need tracy_capture_run_needs[] = {
	{ "capture", "tracy-capture", has_tool },
	{ "capture", "loopback", has_loopback },
	{ "capture", "pseudo-terminal", has_terminal, .optional = true },
	{ "builtin", "loopback", has_loopback },
	{ 0 },
};
