/*
 * Reads the messages that are added to the kernel log after it is opened, from
 * /dev/kmsg, from klogctl(), or from the file of --kmsg.
 */
#ifndef UTRACE_KMSG_H
#define UTRACE_KMSG_H

#include "lib/base/base.h"

enum {
	/* the kernel drops a record that does not fit the read */
	KMSG_RECORD_MAX = 8192,
	KMSG_BUFFER = 65536,
	KMSG_ANCHOR = 256,
};

enum kmsg_source {
	KMSG_NONE,
	KMSG_DESCRIPTOR,
	KMSG_KLOGCTL,
};

struct kmsg {
	enum kmsg_source source;
	int error; /* the errno, if the source is KMSG_NONE */
	/* readable when there are new records; -1 if we must poll */
	int wake_fd;
	bool lost; /* records were overwritten before we read them */

	int fd;
	const char *file; /* the path, if inotify is yet to be tried on it */
	char *buffer;
	size_t start, length;
	char anchor[KMSG_ANCHOR + 1]; /* the last bytes that klogctl returned */
};

/*
 * Follow a file of records, or the kernel's own log if the path is NULL. An
 * unreadable kernel log is no failure: the source is then KMSG_NONE. Call
 * kmsg_close() after a failure too.
 */
int kmsg_open(struct kmsg *kmsg, const char *path);
void kmsg_close(struct kmsg *kmsg);

/*
 * Try to get a wake_fd for a regular file, with inotify. Closing that
 * descriptor takes some milliseconds, so call this only once a run has proved
 * to be long.
 */
bool kmsg_stop_polling(struct kmsg *kmsg);

/* The kernel's next message, or NULL if there is none yet. This never waits. */
const char *kmsg_next(struct kmsg *kmsg);

#endif
