/*
 * Writing the files that a target sends. It is not trusted: it can write only
 * plain files, only to the outputs that were asked for, and can replace only
 * what the command line names. Nothing gets its name until all has arrived.
 */
#ifndef REMOTE_DOWNLOAD_H
#define REMOTE_DOWNLOAD_H

#include "cmd/profbox/remote/channel.h"
#include "cmd/profbox/remote/destinations.h"
#include "lib/base/hash.h"

struct download {
	const struct destinations *outputs;
	size_t left_out; /* files that the target has and we do not */

	/* Only download.c uses the rest. */
	const char *run;
	int64_t started;
	struct arrival *arrivals; /* one for each output */
	struct names mentioned;	  /* the paths that the target still has */
	size_t name_bytes;
	int fd;
	char path[PATH_MAX];
	uint64_t size;
};

/*
 * The run's name goes into those of temporary folders. A file in a folder
 * output that has changed since the run started, in nanoseconds since 1970, is
 * neither replaced nor removed. Always close the download.
 */
int download_open(struct download *download, const struct destinations *outputs,
		  const char *run, int64_t started);

/* Take a frame about a file. Other frames are ignored. */
int download_take(struct download *download, const struct frame *frame);

/* Give every file its name, once it is on the disk. */
int download_commit(struct download *download);

/* Remove whatever has not been committed. */
void download_close(struct download *download);

#endif
