#include "lib/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	READ_STEP = 1 << 16,
	UNIQUE_TRIES = 100,
};

static const char default_folders[] =
	"/usr/local/bin:/usr/bin:/bin:/system/bin";

int path_format(char out[PATH_MAX], const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int length = vsnprintf(out, PATH_MAX, format, args);
	va_end(args);
	if (length < 0 || length >= PATH_MAX)
		return fail("%.60s...: the path is too long", out);
	return 0;
}

int path_join(char out[PATH_MAX], const char *folder, const char *name)
{
	return path_format(out, "%s/%s", strcmp(folder, "/") ? folder : "",
			   name);
}

const char *path_skip_dot(const char *path)
{
	while (starts_with(path, "./"))
		path += 1 + strspn(path + 1, "/");
	return path;
}

int path_absolute(char out[PATH_MAX], const char *path)
{
	char here[PATH_MAX];

	if (path[0] == '/')
		return path_format(out, "%s", path);
	if (!getcwd(here, sizeof here))
		return fail("cannot name the current folder: %m");
	path = path_skip_dot(path);
	if (!*path || !strcmp(path, "."))
		return path_format(out, "%s", here);
	return path_join(out, here, path);
}

bool means_stdout(const char *path)
{
	return path && !strcmp(path, "-");
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

int64_t path_size(const char *path)
{
	struct stat st;

	return stat(path, &st) ? -1 : st.st_size;
}

int open_plain(const char *path)
{
	struct stat st;

	/* Opening a device can have side effects, and opening a pipe can block.
	 */
	if (stat(path, &st))
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = S_ISDIR(st.st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC);
}

size_t file_read(const char *path, char *text, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[length > 0 ? length : 0] = '\0';
	return length > 0 ? (size_t)length : 0;
}

char *file_read_all(int fd, size_t limit, size_t *size)
{
	ARRAY(char) bytes = { 0 };
	ssize_t length = -1;

	if (fd < 0)
		return NULL;
	while (bytes.count <= limit && array_reserve(&bytes, READ_STEP) &&
	       (length = read(fd, bytes.list + bytes.count,
			      bytes.room - bytes.count)) > 0)
		bytes.count += (size_t)length;

	const int error = bytes.count > limit ? EFBIG : errno;

	close(fd);
	if (length) {
		free(bytes.list);
		errno = error;
		return NULL;
	}
	bytes.list[bytes.count] = '\0';
	*size = bytes.count;
	return bytes.list;
}

int file_create_unique(char path[PATH_MAX], const char *prefix,
		       const char *suffix)
{
	int fd, tries = UNIQUE_TRIES;

	do {
		if (snprintf(path, PATH_MAX, "%s%06x%s", prefix,
			     (unsigned)(clock_now() + tries) & 0xffffff,
			     suffix) >= PATH_MAX) {
			errno = ENAMETOOLONG;
			return -1;
		}
		fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	} while (fd < 0 && errno == EEXIST && --tries);
	return fd;
}

bool path_is_same(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* An existing folder is a success, even if mkdir says EACCES or EROFS. */
static int make_one_folder(const char *path)
{
	struct stat st;

	if (!mkdir(path, 0777))
		return 0;

	int error = errno == EEXIST ? ENOTDIR : errno;

	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		return 0;
	return fail("cannot create the folder %s: %s", path, strerror(error));
}

int folder_make(char out[PATH_MAX], const char *path)
{
	char folder[PATH_MAX];

	if (path_absolute(folder, path))
		return STATUS_FAILURE;
	for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (make_one_folder(folder))
			return STATUS_FAILURE;
		*slash = '/';
	}
	if (make_one_folder(folder))
		return STATUS_FAILURE;
	return realpath(folder, out) ? 0 : fail("%s: %m", folder);
}

bool is_program(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return false;
	if (S_ISREG(st.st_mode))
		return !access(path, X_OK);
	errno = S_ISDIR(st.st_mode) ? EISDIR : EACCES;
	return false;
}

static bool try_folder(char out[PATH_MAX], const char *folder, size_t length,
		       const char *name)
{
	if (snprintf(out, PATH_MAX, "%.*s%s%s", (int)length, folder,
		     length ? "/" : "", name) < PATH_MAX)
		return is_program(out);
	errno = ENAMETOOLONG;
	return false;
}

bool program_find(char out[PATH_MAX], const char *name, const char *folders)
{
	int error = ENOENT;

	if (strchr(name, '/'))
		return try_folder(out, "", 0, name);
	if (!folders)
		folders = getenv("PATH");
	if (!folders)
		folders = default_folders;
	do {
		size_t length = strcspn(folders, ":");

		if (try_folder(out, length ? folders : ".", length ? length : 1,
			       name))
			return true;
		/* Report EACCES only for a file that exists, not for a closed
		 * folder. */
		if (errno == EACCES && !access(out, F_OK))
			error = EACCES;
		folders += length;
	} while (*folders++);
	errno = error;
	return false;
}

bool program_find_here_first(char out[PATH_MAX], const char *name)
{
	if (program_find(out, name, "."))
		return true;

	const int error = errno;

	if (program_find(out, name, NULL))
		return true;
	if (errno == ENOENT)
		errno = error;
	return false;
}

int program_fail(const char *name)
{
	int error = errno;
	char found[PATH_MAX];

	if (error == ENOEXEC)
		fail("cannot run %s: it is neither a program for this machine "
		     "nor a script with a #! line",
		     name);
	else if (error != ENOENT)
		fail("cannot run %s: %m", name);
	else if (program_find(found, name, NULL))
		fail("cannot run %s: its interpreter was not found (in a "
		     "script, check the #! line and its line ending)",
		     name);
	else
		fail("cannot run %s: not found", name);
	return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
