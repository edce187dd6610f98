#include "lib/proc/need.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"

/* Seconds that a tool may take to answer a check. */
#define CHECK_TIMEOUT 60

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

enum {
	PARANOID_USER_ONLY = 2, /* above this, Debian and Android refuse all */
};

bool problem_set(struct problem *problem, const char *remedy,
		 const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(problem->text, sizeof problem->text, format, args);
	va_end(args);
	problem->remedy = remedy;
	return false;
}

int problem_fail(const struct problem *problem)
{
	return fail("%s; %s", problem->text, problem->remedy);
}

void problem_warn(const struct problem *problem)
{
	warning("%s; %s", problem->text, problem->remedy);
}

bool need_tool_to_run(struct supervisor *sv, const char *const *argv,
		      int worst_status, struct problem *problem)
{
	static const char remedy[] =
		"install a build of it that suits this machine";
	const struct command command = { .argv = argv,
					 .tool = true,
					 .timeout = CHECK_TIMEOUT };
	struct child tool;

	if (child_start(sv, &tool, &command))
		return problem_set(problem, remedy, "%s cannot be run",
				   argv[0]);
	child_wait(sv, &tool);
	return (!tool.timed_out && child_exit_code(&tool) <= worst_status) ||
	       problem_set(problem, remedy, "%s %s: %s", argv[0],
			   child_ending(&tool).text,
			   child_output_last_line(&tool.output));
}

/*
 * Whether we share the pids and mounts of the machine's own process 1. Only
 * root can see those mounts; for others the pid namespace decides.
 */
static bool is_beside_init(void)
{
	struct stat pids, own_mounts, init_mounts;

	return !stat("/proc/self/ns/pid", &pids) &&
	       pids.st_ino == INITIAL_PID_NAMESPACE &&
	       (stat("/proc/1/ns/mnt", &init_mounts) ||
		(!stat("/proc/self/ns/mnt", &own_mounts) &&
		 own_mounts.st_ino == init_mounts.st_ino));
}

enum platform platform_detect(void)
{
	if (getenv("ANDROID_ROOT") || !access("/system/build.prop", F_OK))
		return PLATFORM_ANDROID;
	/* A virtual machine made from a container's image has these files too.
	 */
	if ((!access("/.dockerenv", F_OK) ||
	     !access("/run/.containerenv", F_OK)) &&
	    !is_beside_init())
		return PLATFORM_CONTAINER;
	/* Other runtimes leave no such file, but most set a seccomp filter. */
	return prctl(PR_GET_SECCOMP) > 0 ? PLATFORM_CONTAINER : PLATFORM_PLAIN;
}

/* perf_event_paranoid gives EACCES. Docker's seccomp filter gives EPERM first.
 */
const char *remedy_for_perf_events(int error)
{
	const enum platform platform = platform_detect();

	if (error != EACCES && error != EPERM)
		return "use a kernel with CONFIG_PERF_EVENTS, and no emulator or sandbox that hides it";
	if (platform == PLATFORM_ANDROID)
		return "run: adb shell setprop security.perf_harden 0";
	if (platform == PLATFORM_CONTAINER && error == EPERM)
		return "start the container with --cap-add PERFMON (before Linux 5.8, SYS_ADMIN)";
	/* Without /proc, assume the likeliest cause, which is this sysctl. */
	if (sysctl_read("kernel/perf_event_paranoid", INT_MAX) <=
	    PARANOID_USER_ONLY)
		return "a security module refuses it; see the audit log for SELinux or AppArmor";
	if (platform == PLATFORM_CONTAINER)
		return "on the host, run as root: sysctl kernel.perf_event_paranoid=2";
	return "run as root: sysctl kernel.perf_event_paranoid=2";
}

bool has_own_proc(struct supervisor *sv, struct problem *problem)
{
	char text[16];

	(void)sv;
	return process_read(getpid(), "status", text, sizeof text) ||
	       problem_set(
		       problem, "run as root: mount -t proc proc /proc",
		       "without the /proc of this pid namespace, other processes cannot be inspected");
}
