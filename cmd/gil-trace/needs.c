#include "cmd/gil-trace/needs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/procfs.h"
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

/* With no command it can change nothing. */
static bool has_tool(struct supervisor *sv, struct problem *problem)
{
	char path[PATH_MAX];

	return find_systrace(path, problem) &&
	       need_tool_to_run(sv, STRINGS(path), STATUS_CANNOT_RUN - 1,
				problem);
}

static bool is_32_bit(pid_t pid)
{
	char ident[EI_NIDENT];

	return process_read(pid, "exe", ident, sizeof ident) &&
	       ident[EI_CLASS] == ELFCLASS32;
}

static pid_t find_process_of(pid_t tid)
{
	static const char label[] = "\nTgid:";
	char status[512];
	const char *line = process_read(tid, "status", status, sizeof status)
				   ? strstr(status, label)
				   : NULL;

	return line ? (pid_t)strtol(line + strlen(label), NULL, 10) : tid;
}

bool examine_process(pid_t pid, struct image *image, struct problem *problem)
{
	char command[64] = "";

	if (process_start_time(pid) < 0)
		return problem_set(problem, "check the pid",
				   "there is no process %d", pid);
	if (find_process_of(pid) != pid)
		return problem_set(problem, "give that to --pid",
				   "%d is a thread of process %d", pid,
				   find_process_of(pid));
	if (!image_read(image, pid))
		return problem_set(
			problem,
			"run as its user, or as root (in Docker, with --cap-add SYS_PTRACE)",
			"may not look at process %d: %m", pid);
	if (image->python.obstacle)
		return problem_set(
			problem, "it is left alone",
			"process %d is a Python that we cannot trace: %s", pid,
			image->python.obstacle);
	if (image->python.found)
		return true;
	if (is_32_bit(pid))
		return problem_set(
			problem, "it is left alone",
			"process %d is a 32-bit program, which we cannot trace",
			pid);
	process_describe(pid, command, sizeof command);
	return problem_set(problem, "give the pid of the interpreter itself",
			   "process %d (%s) is not CPython", pid, command);
}

static const char *find_remedy(enum method method, int error)
{
	const bool in_container = platform_detect() == PLATFORM_CONTAINER;

	if (error == EMFILE)
		return "raise the hard limit of ulimit -n";
	if (error == EOVERFLOW)
		return "use the 64-bit profbox";
	if (error == ENOSPC)
		return "a debugger or another tracer has the debug registers, or the machine has none";
	if (method == METHOD_SAMPLE)
		return in_container
			       ? "start the container with --cap-add SYS_PTRACE"
			       : "run as root, or set: sysctl kernel.yama.ptrace_scope=0";
	if (method == METHOD_BREAKPOINT)
		return remedy_for_perf_events(error);
	return in_container && !geteuid()
		       ? "start the container with --cap-add SYS_ADMIN"
		       : "run as root, on a kernel with CONFIG_UPROBE_EVENTS";
}

bool explain_refusal(enum method method, struct problem *problem)
{
	const int error = errno;

	return problem_set(problem, find_remedy(method, error),
			   "the %s method is not to be had: %s",
			   method_names[method], strerror(error));
}

static bool can_probe(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return tracefs_is_usable() || explain_refusal(METHOD_UPROBE, problem);
}

static bool can_break(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return probes_can_break() ||
	       explain_refusal(METHOD_BREAKPOINT, problem);
}

/* Yama lets us read only our own descendants. */
static bool can_read_others(struct supervisor *sv, struct problem *problem)
{
	char text[8] = "";
	int fd = open("/proc/sys/kernel/yama/ptrace_scope",
		      O_RDONLY | O_CLOEXEC);

	(void)sv;
	if (fd >= 0 && (read(fd, text, 1) < 0 || close(fd)))
		return true;
	return !text[0] || text[0] == '0' || (!geteuid() && text[0] != '3') ||
	       problem_set(
		       problem, find_remedy(METHOD_SAMPLE, EACCES),
		       "with --pid there will be no names, and no sample method");
}

const struct need gil_trace_needs[] = {
	{ "systrace", "sysTrace_cli", has_tool },
	{ "systrace", "root", is_root },
	{ "builtin", "/proc", has_own_proc },
	{ "builtin", "uprobes", can_probe, .optional = true },
	{ "builtin", "breakpoints", can_break, .optional = true },
	{ "builtin", "memory of others", can_read_others, .optional = true },
	{ 0 },
};
