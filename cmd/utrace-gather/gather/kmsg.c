#include "cmd/utrace-gather/gather/kmsg.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/klog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/utrace-gather/gather/kmsg-parse.h"
#include "lib/base/message.h"

enum {
	SYSLOG_ACTION_READ_ALL = 3,
	READS_MAX = 1024,
};

/* If a regular file has shrunk, it was truncated: read it from the start. */
static void rewind_if_truncated(struct kmsg *kmsg)
{
	struct stat st;

	if (!fstat(kmsg->fd, &st) && S_ISREG(st.st_mode) &&
	    st.st_size < lseek(kmsg->fd, 0, SEEK_CUR)) {
		lseek(kmsg->fd, 0, SEEK_SET);
		kmsg->length = 0;
	}
}

static bool read_descriptor(struct kmsg *kmsg)
{
	char events[256];
	ssize_t count;

	while (kmsg->wake_fd != kmsg->fd &&
	       read(kmsg->wake_fd, events, sizeof events) > 0)
		;
	kmsg->length -= kmsg->start;
	memmove(kmsg->buffer, kmsg->buffer + kmsg->start, kmsg->length);
	kmsg->start = 0;
	if (kmsg->length > KMSG_RECORD_MAX)
		kmsg->length = KMSG_RECORD_MAX;
	rewind_if_truncated(kmsg);

	/*
	 * EPIPE means that unread records were overwritten. The next read
	 * works.
	 */
	while ((count = read(kmsg->fd, kmsg->buffer + kmsg->length,
			     KMSG_RECORD_MAX)) < 0 &&
	       errno == EPIPE)
		kmsg->lost = true;
	if (count <= 0)
		return false;
	kmsg->length += (size_t)count;
	return true;
}

/*
 * klogctl() returns the tail of the log each time. The new messages are those
 * after the anchor, which is how the previous result ended.
 */
static bool read_klogctl(struct kmsg *kmsg)
{
	int count =
		klogctl(SYSLOG_ACTION_READ_ALL, kmsg->buffer, KMSG_BUFFER - 1);
	const char *seen = NULL;

	kmsg->start = kmsg->length = 0;
	if (count <= 0)
		return false;
	kmsg->length = (size_t)count;
	kmsg->buffer[count] = '\0';
	if (kmsg->anchor[0]) {
		for (const char *found = kmsg->buffer;
		     (found = strstr(found, kmsg->anchor)); found++)
			seen = found;
		if (seen)
			kmsg->start = (size_t)(seen - kmsg->buffer) +
				      strlen(kmsg->anchor);
		kmsg->lost |= !seen;
	}

	size_t kept = count < KMSG_ANCHOR ? kmsg->length : KMSG_ANCHOR;

	memcpy(kmsg->anchor, kmsg->buffer + kmsg->length - kept, kept + 1);
	return kmsg->start < kmsg->length;
}

const char *kmsg_next(struct kmsg *kmsg)
{
	/*
	 * Limit the reads, so that an endless source cannot block the event
	 * loop.
	 */
	for (int reads = 0; kmsg->source != KMSG_NONE && reads < READS_MAX;) {
		char *line = kmsg->buffer + kmsg->start;
		char *end = memchr(line, '\n', kmsg->length - kmsg->start);

		if (end) {
			*end = '\0';
			kmsg->start = (size_t)(end + 1 - kmsg->buffer);

			const char *message = kmsg_parse_line(line);

			if (message)
				return message;
		} else if (kmsg->source == KMSG_KLOGCTL
				   ? read_klogctl(kmsg)
				   : read_descriptor(kmsg)) {
			reads++;
		} else {
			break;
		}
	}
	return NULL;
}

bool kmsg_stop_polling(struct kmsg *kmsg)
{
	int fd = kmsg->file ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;

	if (fd >= 0 && inotify_add_watch(fd, kmsg->file, IN_MODIFY) >= 0)
		kmsg->wake_fd = fd;
	else if (fd >= 0)
		close(fd);
	kmsg->file = NULL;
	return kmsg->wake_fd >= 0;
}

static bool open_descriptor(struct kmsg *kmsg, const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return false;
	if (S_ISDIR(st.st_mode)) {
		errno = EISDIR;
		return false;
	}
	/*
	 * Open a named pipe for writing too, so that it never reports a
	 * hang-up.
	 */
	kmsg->fd = open(path, (S_ISFIFO(st.st_mode) ? O_RDWR : O_RDONLY) |
				      O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
	if (kmsg->fd < 0)
		return false;
	lseek(kmsg->fd, 0, SEEK_END);

	/*
	 * A first read shows how to wait: EAGAIN means that poll() will work.
	 */
	ssize_t count = read(kmsg->fd, kmsg->buffer, KMSG_RECORD_MAX);

	if (count < 0 && errno != EAGAIN && errno != EPIPE)
		return false;
	kmsg->length = count > 0 ? (size_t)count : 0;
	/* poll() calls a file readable even at its end, so it needs inotify. */
	if (!count || S_ISREG(st.st_mode))
		kmsg->file = path;
	else
		kmsg->wake_fd = kmsg->fd;
	kmsg->source = KMSG_DESCRIPTOR;
	return true;
}

static bool open_klogctl(struct kmsg *kmsg)
{
	if (klogctl(SYSLOG_ACTION_READ_ALL, kmsg->buffer, 1) < 0)
		return false;
	read_klogctl(kmsg);
	kmsg->start = kmsg->length;
	kmsg->source = KMSG_KLOGCTL;
	return true;
}

int kmsg_open(struct kmsg *kmsg, const char *path)
{
	*kmsg = (struct kmsg){ .fd = -1,
			       .wake_fd = -1,
			       .buffer = malloc(KMSG_BUFFER) };
	if (!kmsg->buffer)
		return fail_memory();
	if (path)
		return open_descriptor(kmsg, path)
			       ? 0
			       : fail("cannot follow --kmsg %s: %m", path);
	if (!open_descriptor(kmsg, "/dev/kmsg") && !open_klogctl(kmsg))
		kmsg->error = errno;
	return 0;
}

void kmsg_close(struct kmsg *kmsg)
{
	if (!kmsg->buffer)
		return;
	if (kmsg->wake_fd >= 0 && kmsg->wake_fd != kmsg->fd)
		close(kmsg->wake_fd);
	if (kmsg->fd >= 0)
		close(kmsg->fd);
	free(kmsg->buffer);
	*kmsg = (struct kmsg){ 0 };
}
