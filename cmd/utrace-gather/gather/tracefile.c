#include "cmd/utrace-gather/gather/tracefile.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

int tracefile_open(struct tracefile *file, const char *path)
{
	char descriptors[PATH_MAX];

	file->fd = -1;
	if (!strchr(path, '%'))
		return path_format(file->name, "%s", path);
	if (!realpath("/proc/self/fd", descriptors))
		return fail(
			"Mesa may expand the %% in %s; mount /proc, or choose names without a %%",
			path);
	file->fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (file->fd < 0)
		return fail("cannot create %s: %m", path);
	/*
	 * Set the modification time to 0, to see later whether Mesa opened the
	 * file.
	 */
	futimens(file->fd, (struct timespec[2]){ 0 });
	return path_format(file->name, "%s/%d", descriptors, file->fd);
}

void tracefile_close(struct tracefile *file, const char *path)
{
	struct stat st;

	if (file->fd < 0)
		return;
	if (!fstat(file->fd, &st) && !st.st_size && !st.st_mtime)
		unlink(path);
	close(file->fd);
	file->fd = -1;
}
