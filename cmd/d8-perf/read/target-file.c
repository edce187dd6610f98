#include "cmd/d8-perf/read/target-file.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/path.h"

int64_t modification_time(const struct stat *st)
{
	return st->st_mtim.tv_sec * NS_PER_SECOND + st->st_mtim.tv_nsec;
}

/* A container's symbolic links must not lead to our own files. */
static int open_below(int root, const char *path)
{
	const struct open_how how = { O_PATH | O_CLOEXEC,
				      .resolve = RESOLVE_IN_ROOT };
	const int found =
		(int)syscall(SYS_openat2, root, path, &how, sizeof how);
	char link[32];

	if (found < 0)
		return -1;
	snprintf(link, sizeof link, "/proc/self/fd/%d", found);

	const int fd = open_plain(link);

	close(found);
	return fd;
}

struct target_file target_file_read(int root, const char *path, size_t limit)
{
	const int fd = root ? open_below(root, path) : open_plain(path);
	struct target_file file = { 0 };
	struct stat st = { 0 };

	if (fd < 0)
		return file;
	fstat(fd, &st);
	file.modified = modification_time(&st);
	/* A file of /proc has a size of 0, and reading it may block. */
	if (st.st_size) {
		file.text = file_read_all(fd, limit, &file.size);
	} else {
		close(fd);
		file.text = calloc(1, 1);
	}
	return file;
}
