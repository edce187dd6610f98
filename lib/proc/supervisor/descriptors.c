/*
 * The descriptors that we inherited. They are meant for the workload: while we
 * or a tool hold a copy of a pipe, the other end sees no end of file. Those
 * that we open ourselves are told apart by being close-on-exec.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/proc/supervisor/internal.h"

enum {
	/* Look for inherited descriptors only below this number. Shells and job
	 * servers pass low ones, and there may be no /proc to list them.
	 */
	INHERITED_LIMIT = 1024,
};

static bool is_inherited(int fd)
{
	return !fcntl(fd, F_GETFD);
}

/* Take the lowest free number, also where there is no /dev/null. */
static void open_placeholder(int flags)
{
	if (open("/dev/null", O_RDWR | flags) < 0)
		open("/", O_PATH | flags);
}

/*
 * If stdout were left closed, a file of ours would become stdout. These
 * placeholders close on exec, so a workload finds what our caller left.
 */
void descriptors_fill_standard(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open_placeholder(O_CLOEXEC);
}

static bool is_named_in(const char *const *argv, int fd)
{
	char name[16];

	snprintf(name, sizeof name, "/fd/%d", fd);
	while (*argv && !ends_with(*argv, name))
		argv++;
	return *argv;
}

/* A tool keeps only those that its arguments name, such as /dev/fd/63. */
void descriptors_hide_from_tool(const char *const *argv)
{
	for (int fd = STDERR_FILENO + 1; fd < INHERITED_LIMIT; fd++)
		if (is_inherited(fd) && !is_named_in(argv, fd))
			close(fd);
}

static bool has_other_end(int fd)
{
	struct stat st;

	return !fstat(fd, &st) &&
	       (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
}

/* We keep stderr for our report, and a terminal for tools that prompt. */
void descriptors_give_up(void)
{
	for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
		if (has_other_end(fd) && !close(fd))
			open_placeholder(0);
	for (int fd = STDERR_FILENO + 1; fd < INHERITED_LIMIT; fd++)
		if (is_inherited(fd))
			close(fd);
}
