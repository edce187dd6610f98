#include "cmd/gil-trace/probe/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/gil-trace/probe/method.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define PREFIX "profbox_"

enum {
	DEFINITIONS_MAX = 64 << 20, /* bytes of uprobe_events */
};

/* These are from linux/mount.h, which conflicts with musl's headers. */
enum {
	FSOPEN_CLOEXEC = 1,
	FSCONFIG_CMD_CREATE = 6,
	FSMOUNT_CLOEXEC = 1,
};

/* The mount is attached nowhere, and disappears with its descriptor. */
static int mount_privately(void)
{
	long context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC),
	     root = -1;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
	close((int)context);
	return (int)root;
}

static int open_root(struct problem *problem)
{
	static const char *const places[] = { "/sys/kernel/tracing",
					      "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < LENGTH(places); i++) {
		int root = open(places[i], O_PATH | O_CLOEXEC);

		if (root >= 0 && !faccessat(root, "uprobe_events", W_OK, 0))
			return root;
		if (root >= 0)
			close(root);
	}
	/* Android's seccomp filter kills a process that calls fsopen. */
	if (geteuid() || platform_detect() == PLATFORM_ANDROID) {
		method_unavailable(
			problem, METHOD_UPROBE, remedy_for_uprobes(),
			"tracefs is not mounted, or this user may not write to it");
		return -1;
	}

	const int root = mount_privately();

	if (root < 0)
		method_failed(problem, METHOD_UPROBE, errno);
	return root;
}

/* Never use O_TRUNC here: it would remove every uprobe on the machine. */
static bool open_definitions(struct tracefs *tracefs, struct problem *problem)
{
	const int root = open_root(problem);

	*tracefs = (struct tracefs){ 0 };
	if (root < 0)
		return false;

	const int fd =
		openat(root, "uprobe_events", O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0) {
		method_failed(problem, METHOD_UPROBE, errno);
		close(root);
		return false;
	}
	*tracefs = (struct tracefs){ root, fd };
	return true;
}

static uint64_t own_namespace(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) ? 0 : st.st_ino;
}

/*
 * The pid of a run in another pid namespace tells us nothing, so its probes are
 * stale only if no other run is alive at all.
 */
static bool is_stale(const char *group, bool is_only_run)
{
	uint64_t namespace, pid;

	if (!scan_number(&group, UINT64_MAX, &namespace) || *group++ != '_' ||
	    !scan_number(&group, PID_LIMIT, &pid) || *group != '/')
		return false;
	if (namespace != own_namespace())
		return is_only_run;
	return (pid_t)pid == getpid() || process_start_time((pid_t)pid) < 0;
}

/* Read the whole list first, because it shifts as entries are removed. */
static void remove_stale(const struct tracefs *tracefs, bool is_only_run)
{
	size_t size;
	char *text = file_read_all(
		openat(tracefs->root, "uprobe_events", O_RDONLY | O_CLOEXEC),
		DEFINITIONS_MAX, &size);

	if (!text)
		return;
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		if (starts_with(line, "p:" PREFIX) &&
		    is_stale(line + strlen("p:" PREFIX), is_only_run))
			dprintf(tracefs->definitions, "-%.*s\n",
				(int)strcspn(line + 1, " "), line + 1);
	free(text);
}

bool tracefs_open(struct tracefs *tracefs, struct problem *problem)
{
	if (!open_definitions(tracefs, problem))
		return false;
	snprintf(tracefs->group, sizeof tracefs->group, PREFIX "%" PRIu64 "_%d",
		 own_namespace(), getpid());
	/* Every run holds a shared lock for as long as it has definitions. */
	remove_stale(tracefs, !flock(tracefs->definitions, LOCK_EX | LOCK_NB));
	flock(tracefs->definitions, LOCK_SH);
	return true;
}

bool tracefs_is_usable(struct problem *problem)
{
	struct tracefs tracefs;
	bool usable = open_definitions(&tracefs, problem);

	tracefs_close(&tracefs);
	return usable;
}

/* Naming the file by our descriptor also reaches files inside containers. */
uint64_t tracefs_define(struct tracefs *tracefs, int fd, uint64_t offset)
{
	char text[128];
	int length = snprintf(text, sizeof text,
			      "p:%s/gil%u /proc/self/fd/%d:0x%" PRIx64 "\n",
			      tracefs->group, tracefs->count, fd, offset);

	if (write(tracefs->definitions, text, (size_t)length) < 0)
		return 0;
	snprintf(text, sizeof text, "events/%s/gil%u/id", tracefs->group,
		 tracefs->count++);

	size_t size;
	char *number =
		file_read_all(openat(tracefs->root, text, O_RDONLY | O_CLOEXEC),
			      sizeof text, &size);
	const uint64_t id = number ? strtoull(number, NULL, 10) : 0;

	free(number);
	return id;
}

void tracefs_close(struct tracefs *tracefs)
{
	if (!tracefs->definitions)
		return;
	while (tracefs->count)
		dprintf(tracefs->definitions, "-:%s/gil%u\n", tracefs->group,
			--tracefs->count);
	close(tracefs->definitions);
	close(tracefs->root);
	*tracefs = (struct tracefs){ 0 };
}
