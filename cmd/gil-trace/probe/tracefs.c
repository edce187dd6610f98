#include "cmd/gil-trace/probe/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/proc/need.h"

#define PREFIX "profbox_"

/* From linux/mount.h, which does not go together with musl's headers. */
enum {
	FSOPEN_CLOEXEC = 1,
	FSCONFIG_CMD_CREATE = 6,
	FSMOUNT_CLOEXEC = 1,
};

/* A mount that is in no tree, and goes when we do. */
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

static int open_root(void)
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
	/* Android's filter would kill us for asking. */
	errno = EPERM;
	return geteuid() || platform_detect() == PLATFORM_ANDROID
		       ? -1
		       : mount_privately();
}

/* Never with O_TRUNC, which would remove everybody's probes. */
static bool open_definitions(struct tracefs *tracefs)
{
	int root = open_root();
	int fd = root < 0 ? -1
			  : openat(root, "uprobe_events",
				   O_WRONLY | O_APPEND | O_CLOEXEC);

	*tracefs = (struct tracefs){ 0 };
	if (fd >= 0) {
		tracefs->root = root;
		tracefs->definitions = fd;
	} else if (root >= 0) {
		close(root);
	}
	return fd >= 0;
}

static uint64_t own_namespace(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) ? 0 : st.st_ino;
}

/* Of another namespace we cannot tell, but the kernel spares what is in use. */
static bool is_stale(const char *group)
{
	uint64_t namespace, pid;

	if (!scan_number(&group, UINT64_MAX, &namespace) || *group++ != '_' ||
	    !scan_number(&group, PID_LIMIT, &pid) || *group != '/')
		return false;
	return namespace != own_namespace() || (pid_t)pid == getpid() ||
	       process_start_time((pid_t)pid) < 0;
}

static void sweep(const struct tracefs *tracefs)
{
	int fd = openat(tracefs->root, "uprobe_events", O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char *text = NULL;
	size_t capacity = 0;

	/* All at once, since the list shifts under a reader as we remove. */
	if (file && getdelim(&text, &capacity, '\0', file) > 0)
		for (char *line = strtok(text, "\n"); line;
		     line = strtok(NULL, "\n"))
			if (starts_with(line, "p:" PREFIX) &&
			    is_stale(line + strlen("p:" PREFIX)))
				dprintf(tracefs->definitions, "-%.*s\n",
					(int)strcspn(line + 1, " "), line + 1);
	free(text);
	if (file)
		fclose(file);
	else if (fd >= 0)
		close(fd);
}

bool tracefs_open(struct tracefs *tracefs)
{
	if (!open_definitions(tracefs))
		return false;
	snprintf(tracefs->group, sizeof tracefs->group, PREFIX "%" PRIu64 "_%d",
		 own_namespace(), getpid());
	sweep(tracefs);
	return true;
}

bool tracefs_is_usable(void)
{
	struct tracefs tracefs;
	bool usable = open_definitions(&tracefs);

	tracefs_close(&tracefs);
	return usable;
}

/* The kernel follows our descriptor's link, into any container. */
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
	fd = openat(tracefs->root, text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	memset(text, 0, sizeof text);

	bool read_it = read(fd, text, sizeof text - 1) > 0;

	close(fd);
	return read_it ? strtoull(text, NULL, 10) : 0;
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
