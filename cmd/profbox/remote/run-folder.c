#include "cmd/profbox/remote/run-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/path.h"

/* A modification time that no file written by a run has: the start of 1970. */
enum {
	PLACEHOLDER_TIME = 0,
};

static bool open_in(struct run_folder *run, const char *base, const char *name,
		    bool is_new)
{
	char real[PATH_MAX];
	struct stat st;

	if (!base || !realpath(base, real) ||
	    path_join(run->path, real, name) ||
	    path_join(run->root, run->path, "files") ||
	    (is_new && (mkdir(run->path, S_IRWXU) || mkdir(run->root, 0777))) ||
	    lstat(run->path, &st) || !S_ISDIR(st.st_mode) ||
	    st.st_uid != geteuid())
		return false;
	run->fd = open(run->path, O_RDONLY | O_CLOEXEC);
	return run->fd >= 0;
}

bool run_folder_open(struct run_folder *run, const char *name, bool is_new,
		     const char *beside)
{
	char own[PATH_MAX];

	memcpy(own, beside, strlen(beside) + 1);

	const char *const bases[] = { dirname(own), getenv("TMPDIR"), "/tmp",
				      "/var/tmp", "/dev/shm" };

	for (size_t i = 0; i < LENGTH(bases); i++)
		if (open_in(run, bases[i], name, is_new))
			return true;
	return false;
}

bool run_folder_lock(const struct run_folder *run)
{
	return !flock(run->fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

/* If this fails, the applet will fail to write there, and will say why. */
void run_folder_add(const struct run_folder *run, const char *path,
		    bool is_folder)
{
	const struct timespec times[2] = { { PLACEHOLDER_TIME },
					   { PLACEHOLDER_TIME } };
	char staged[PATH_MAX], made[PATH_MAX];

	if (path_format(staged, "%s%s", run->root, path))
		return;
	if (is_folder) {
		folder_make(made, staged);
		return;
	}
	close(open(staged, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
	utimensat(AT_FDCWD, staged, times, 0);
}

bool is_placeholder(const struct stat *st)
{
	return !st->st_size && st->st_mtime == PLACEHOLDER_TIME;
}
