#include "cmd/gil-trace/probe/method.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *const method_names[METHODS] = { "uprobe", "breakpoint", "futex",
					    "sample" };

const char *remedy_for_uprobes(void)
{
	return platform_detect() == PLATFORM_CONTAINER && !geteuid()
		       ? "start the container with --cap-add SYS_ADMIN"
		       : "run as root, on a kernel with CONFIG_UPROBE_EVENTS";
}

const char *remedy_for_ptrace(void)
{
	return platform_detect() == PLATFORM_CONTAINER
		       ? "start the container with --cap-add SYS_PTRACE"
		       : "run as root, or set: sysctl kernel.yama.ptrace_scope=0";
}

bool method_unavailable(struct problem *problem, enum method method,
			const char *remedy, const char *reason)
{
	return problem_set(problem, remedy, "the %s method is unavailable: %s",
			   method_names[method], reason);
}

static const char *find_remedy(enum method method, int error)
{
	if (error == EMFILE)
		return "raise the hard limit of ulimit -n";
	if (error == ENOSPC)
		return "a debugger or another tracer has the debug registers, or the machine has none";
	if (method == METHOD_FUTEX && error == EACCES)
		return "run as root, or set: sysctl kernel.perf_event_paranoid=1";
	return method == METHOD_UPROBE ? remedy_for_uprobes()
				       : remedy_for_perf_events(error);
}

bool method_failed(struct problem *problem, enum method method, int error)
{
	return method_unavailable(problem, method, find_remedy(method, error),
				  strerror(error));
}
