/* Following the kernel log from its present end. */
#ifndef UTRACE_KMSG_H
#define UTRACE_KMSG_H

#include "lib/base/base.h"

enum {
	KMSG_RECORD_MAX = 8192, /* a read with less room loses the record */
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
	int error;   /* why there is none */
	int wake_fd; /* readable when there is news; -1 if we have to poll */
	bool lost;   /* records went by unread */

	int fd;
	const char *file; /* one that inotify could watch */
	char *buffer;
	size_t start, length;
	char anchor[KMSG_ANCHOR + 1]; /* the end of what klogctl last gave */
};

/*
 * Follow a file of records or, given NULL, the kernel's own log. If that one
 * is closed to us, succeed with no source. Close it either way.
 */
int kmsg_open(struct kmsg *kmsg, const char *path);
void kmsg_close(struct kmsg *kmsg);

/*
 * Try to get a wake_fd for a file. The kernel takes some milliseconds to undo
 * that, which only a run that lasts should have to pay.
 */
bool kmsg_stop_polling(struct kmsg *kmsg);

/* The next of the kernel's messages, or NULL for now. It never waits. */
const char *kmsg_next(struct kmsg *kmsg);

#endif
