/*
 * Gets V8's flags to every node that a command starts, however indirectly. A
 * wrapper named node goes first on PATH, and NODE_OPTIONS loads preload.js,
 * which covers the nodes that are started by their path.
 */
#ifndef D8_PRELOAD_H
#define D8_PRELOAD_H

#include <limits.h>

#include "lib/base/strvec.h"

/* The name of the script's file has this, so that a report can tell it. */
#define PRELOAD_NAME "d8-perf-preload-"

struct preload_request {
	const char *stem;
	const char *folder; /* for V8's jitdumps or tick logs */
	/* Flags that every release of node takes on its command line. */
	const char *const *flags;
	const char *options;  /* those of them that go into NODE_OPTIONS */
	unsigned interval_us; /* between ticks; 0 if the kernel samples */
};

/* A zeroed preload changes nothing, and may be removed. */
struct preload {
	struct strvec env; /* changes to the command's environment */
	char script[PATH_MAX], wrapper[PATH_MAX]; /* scratch files, or "" */
};

/* Call preload_remove() whatever this returns. */
int preload_create(struct preload *preload,
		   const struct preload_request *request);
void preload_remove(struct preload *preload);

#endif
