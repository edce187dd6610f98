/*
 * A result file. It is written as NAME.part and gets its name only when it is
 * whole. Write through the stream, or let a tool write to the part by name.
 *
 * A zeroed outfile is closed, and closing it again does nothing.
 */
#ifndef OUTFILE_H
#define OUTFILE_H

#include <limits.h>
#include <stdio.h>

#include "lib/base/base.h"

struct outfile {
	FILE *stream;
	char *buffer;
	char path[PATH_MAX];
	char part[PATH_MAX]; /* empty for a device, a pipe or our own output */
};

/*
 * Open a name that the user chose; committing may replace an existing file.
 * This reuses a part that a crash left, and fails if another run is writing it.
 */
int outfile_create(struct outfile *file, const char *path);

/* The same for an option's value: NULL leaves the file closed, and "-" is
 * stdout. */
int outfile_offer(struct outfile *file, const char *path);

/* Open a generated name: the first free one of STEM, STEM-2, STEM-3... */
int outfile_create_new(struct outfile *file, const char *stem,
		       const char *extension);

/*
 * Give the file its name. If a write failed, say so and discard it. If the part
 * was deleted meanwhile, its bytes are saved elsewhere and the path changes.
 */
int outfile_commit(struct outfile *file);

/* Keep an unfinished part and say where it is. An empty part is deleted. */
void outfile_abandon(struct outfile *file);

void outfile_discard(struct outfile *file);

#endif
