#include "lib/base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	CREATE = O_CREAT | O_CLOEXEC | O_NOCTTY,
	CREATE_PART = CREATE | O_RDWR, /* a deleted part is read back */
	BUFFER_SIZE = 1 << 16,
	COPY_STEP = 1 << 30,
	OUTPUT_FD_MAX = 1023, /* outputs are opened early in a run */
};

static int attach_stream(struct outfile *file, int fd)
{
	if (fd < 0)
		return fail("cannot create %s: %m", file->path);
	file->stream = fdopen(fd, "w");
	if (file->stream) {
		/* musl's own buffer holds only 1 kB. */
		file->buffer = malloc(BUFFER_SIZE);
		if (file->buffer)
			setvbuf(file->stream, file->buffer, _IOFBF,
				BUFFER_SIZE);
		return 0;
	}
	if (file->part[0])
		unlink(file->part);
	close(fd);
	return fail_memory();
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool still_named(int fd, const char *path)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !lstat(path, &named) &&
	       is_same_inode(&opened, &named);
}

/* The first of our descriptors from stdout up to last that is this file, or -1.
 */
static int find_own_descriptor(const struct stat *wanted, int last)
{
	struct stat st;

	for (int fd = STDOUT_FILENO; fd <= last; fd++)
		if (!fstat(fd, &st) && is_same_inode(&st, wanted))
			return fd;
	return -1;
}

static int fail_locked(const struct outfile *file)
{
	struct stat st;

	if (!stat(file->part, &st) &&
	    find_own_descriptor(&st, OUTPUT_FD_MAX) >= 0)
		return fail(
			"%s is named for two outputs; give each a file of its own",
			file->path);
	return fail("%s is in use by another run", file->part);
}

/* The lock dies with its owner, which tells a live part from a stale one. */
static int claim_part(struct outfile *file)
{
	for (;;) {
		int fd = open(file->part, CREATE_PART | O_NOFOLLOW, 0666);

		if (fd < 0)
			return attach_stream(file, fd);
		if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
			close(fd);
			return fail_locked(file);
		}
		/* The run that last held the lock may have renamed the file
		 * before it unlocked it. */
		if (still_named(fd, file->part)) {
			if (!ftruncate(fd, 0))
				return attach_stream(file, fd);
			fail("cannot empty %s: %m", file->part);
			close(fd);
			return STATUS_FAILURE;
		}
		close(fd);
	}
}

/* Do not wait for the reader of a named pipe: no signal could end that wait. */
static int open_special(const char *path)
{
	int fd = open(path, CREATE | O_WRONLY | O_NONBLOCK, 0666);

	if (fd >= 0)
		fcntl(fd, F_SETFL, 0);
	return fd;
}

int outfile_create(struct outfile *file, const char *path)
{
	char target[PATH_MAX];
	struct stat st;

	*file = (struct outfile){ 0 };
	if (path_format(file->path, "%s", path))
		return STATUS_FAILURE;
	if (!stat(path, &st)) {
		/* If /dev/stdout were opened anew, we would write over the
		 * start of a log. */
		int own = find_own_descriptor(&st, STDERR_FILENO);

		if (own >= 0)
			return attach_stream(file,
					     fcntl(own, F_DUPFD_CLOEXEC, 0));
		if (!S_ISREG(st.st_mode))
			return attach_stream(file, open_special(path));
	}
	/* Keep a symbolic link, and replace its target. */
	if (!lstat(path, &st) && S_ISLNK(st.st_mode) && realpath(path, target))
		memcpy(file->path, target, sizeof target);
	return path_format(file->part, "%s.part", file->path) ||
	       claim_part(file);
}

int outfile_offer(struct outfile *file, const char *path)
{
	if (path && !means_stdout(path))
		return outfile_create(file, path);
	*file = (struct outfile){ 0 };
	if (!path)
		return 0;
	file->path[0] = '-';
	return attach_stream(file, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
}

int outfile_create_new(struct outfile *file, const char *stem,
		       const char *extension)
{
	*file = (struct outfile){ 0 };
	for (unsigned n = 1;; n++) {
		char number[16] = "";
		struct stat st;

		if (n > 1)
			snprintf(number, sizeof number, "-%u", n);
		if (path_format(file->path, "%s%s%s", stem, number,
				extension) ||
		    path_format(file->part, "%s.part", file->path))
			return STATUS_FAILURE;

		int fd = open(file->part, CREATE_PART | O_EXCL, 0666);

		if (fd < 0 && errno == EEXIST)
			continue;
		/* Check the name last: another run may just have renamed its
		 * part to it. */
		if (fd < 0 || lstat(file->path, &st))
			return attach_stream(file, fd);
		unlink(file->part);
		close(fd);
	}
}

static bool flush_stream(const struct outfile *file)
{
	if (fflush(file->stream) || ferror(file->stream))
		return false;

	/* Some file systems report errors on close. Closing a copy keeps the
	 * lock. */
	int fd = dup(fileno(file->stream));

	return fd < 0 || !close(fd);
}

static void close_stream(struct outfile *file)
{
	fclose(file->stream);
	free(file->buffer);
	file->stream = NULL;
}

/* Copy all that the file holds into a new part of the same name in a folder. */
static bool copy_to_folder(struct outfile *copy, const struct outfile *file,
			   const char *folder)
{
	const char *name = path_base(file->path);
	const char *extension = strchrnul(name + 1, '.');
	char real[PATH_MAX], stem[PATH_MAX];
	off_t offset = 0;
	ssize_t length;

	if (!folder || !realpath(folder, real) || access(real, W_OK | X_OK) ||
	    path_format(stem, "%s/%.*s", real, (int)(extension - name), name) ||
	    outfile_create_new(copy, stem, extension))
		return false;
	do
		length = sendfile(fileno(copy->stream), fileno(file->stream),
				  &offset, COPY_STEP);
	while (length > 0);
	if (length)
		outfile_discard(copy);
	return !length;
}

/* A part that has been deleted lives on for as long as we hold it open. */
static void rescue_deleted_part(struct outfile *file)
{
	char own_folder[PATH_MAX];
	struct outfile copy;
	struct stat st;

	if (!file->part[0] || !lstat(file->part, &st))
		return;
	memcpy(own_folder, file->path, sizeof own_folder);

	const char *const folders[] = { dirname(own_folder), ".",
					getenv("TMPDIR"), "/tmp",
					"/data/local/tmp" };

	for (size_t i = 0; i < LENGTH(folders); i++)
		if (copy_to_folder(&copy, file, folders[i])) {
			warning("%s was deleted or moved during the run; saving it as %s",
				file->part, copy.path);
			close_stream(file);
			memcpy(file, &copy, sizeof copy);
			return;
		}
}

int outfile_commit(struct outfile *file)
{
	if (!flush_stream(file)) {
		fail("cannot write %s: %m", file->path);
		outfile_discard(file);
		return STATUS_FAILURE;
	}
	rescue_deleted_part(file);
	if (file->part[0] && rename(file->part, file->path)) {
		fail("cannot rename %s: %m", file->part);
		outfile_abandon(file);
		return STATUS_FAILURE;
	}
	close_stream(file);
	return 0;
}

void outfile_abandon(struct outfile *file)
{
	struct stat st;

	if (!file->stream)
		return;
	fflush(file->stream);
	if (!fstat(fileno(file->stream), &st) && st.st_size)
		rescue_deleted_part(file);
	if (path_size(file->part) <= 0) {
		outfile_discard(file);
		return;
	}
	result("what was written is in %s", file->part);
	close_stream(file);
}

void outfile_discard(struct outfile *file)
{
	if (!file->stream)
		return;
	if (file->part[0])
		unlink(file->part);
	close_stream(file);
}
