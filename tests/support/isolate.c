/*
 * Private namespaces, for suites that need root, or that must not reach the
 * network or other processes.
 */
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/support/test.h"

static bool write_id(const char *path, const char *format, unsigned id)
	PRINTF(2, 0);

static bool write_id(const char *path, const char *format, unsigned id)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && dprintf(fd, format, id) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

static bool become_root(void)
{
	const uid_t uid = geteuid();
	const gid_t gid = getegid();

	return !uid || (!unshare(CLONE_NEWUSER) &&
			write_id("/proc/self/setgroups", "deny", 0) &&
			write_id("/proc/self/uid_map", "0 %u 1", uid) &&
			write_id("/proc/self/gid_map", "0 %u 1", gid));
}

static bool raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool up = fd >= 0 && !ioctl(fd, SIOCSIFFLAGS, &request);

	if (fd >= 0)
		close(fd);
	return up;
}

/*
 * unshare() puts only later children in the new pid namespace. The suite
 * therefore continues in a child, and the parent exits with the child's status.
 */
static bool continue_as_child(void)
{
	pid_t pid = fork();
	int status;

	if (pid <= 0)
		return !pid && !prctl(PR_SET_PDEATHSIG, SIGKILL);
	_exit(waitpid(pid, &status, 0) == pid && WIFEXITED(status)
		      ? WEXITSTATUS(status)
		      : 1);
}

const char *suite_isolate(void)
{
	if (become_root() &&
	    !unshare(CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET) &&
	    !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) &&
	    raise_loopback() && continue_as_child() &&
	    !mount("proc", "/proc", "proc", 0, NULL))
		return NULL;
	return "it needs root, or user namespaces";
}
