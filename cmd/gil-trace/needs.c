#include "cmd/gil-trace/needs.h"

#include <unistd.h>

#include "cmd/gil-trace/probe/probes.h"
#include "cmd/profbox/applets.h"
#include "lib/base/path.h"

bool is_root(struct supervisor *sv, struct problem *problem)
{
	static const char *const remedies[] = {
		[PLATFORM_PLAIN] = "run gil-trace with sudo",
		[PLATFORM_ANDROID] = "run: adb root",
		[PLATFORM_CONTAINER] = "enter the container with --user root",
	};

	(void)sv;
	return !geteuid() || problem_set(problem, remedies[platform_detect()],
					 "sysTrace needs root");
}

bool find_systrace(char path[PATH_MAX], struct problem *problem)
{
	return program_find(path, "sysTrace_cli", NULL) ||
	       problem_set(problem,
			   "install openEuler's sysTrace and put it on PATH",
			   "sysTrace_cli was not found");
}

/* Running sysTrace_cli without arguments changes nothing. */
static bool has_tool(struct supervisor *sv, struct problem *problem)
{
	char path[PATH_MAX];

	return find_systrace(path, problem) &&
	       need_tool_to_run(sv, STRINGS(path), STATUS_CANNOT_RUN - 1,
				problem);
}

static bool has_uprobes(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return tracefs_is_usable(problem);
}

static bool has_breakpoints(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return probes_check_breakpoints(problem);
}

static bool has_switches(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return probes_check_futex(problem);
}

/* With Yama at 1 or 2 only root may read any process, and at 3 nobody may. */
static bool can_read_others(struct supervisor *sv, struct problem *problem)
{
	const int64_t scope = sysctl_read("kernel/yama/ptrace_scope", 0);

	(void)sv;
	return !scope || (!geteuid() && scope != 3) ||
	       problem_set(
		       problem, remedy_for_ptrace(),
		       "with --pid there will be no names, and no sample method");
}

const struct need gil_trace_needs[] = {
	{ "systrace", "sysTrace_cli", has_tool },
	{ "systrace", "root", is_root },
	{ "builtin", "/proc", has_own_proc },
	{ "builtin", "uprobes", has_uprobes, .optional = true },
	{ "builtin", "breakpoints", has_breakpoints, .optional = true },
	{ "builtin", "context switches", has_switches, .optional = true },
	{ "builtin", "memory of others", can_read_others, .optional = true },
	{ 0 },
};
