/*
 * Chooses the value of MESA_GPU_TRACEFILE. After 26.1, Mesa expands "%p" and
 * "%i" in it, and no escape works in both older and newer releases. A path with
 * a "%" is therefore opened by us and passed as /proc/PID/fd/N.
 */
#ifndef UTRACE_TRACEFILE_H
#define UTRACE_TRACEFILE_H

#include <limits.h>

struct tracefile {
	char name[PATH_MAX]; /* has no "%" */
	int fd;		     /* -1 if the name is the path itself */
};

/* The path must not exist yet. Call tracefile_close() after a failure too. */
int tracefile_open(struct tracefile *file, const char *path);

/* The path exists afterwards only if the command opened the file. */
void tracefile_close(struct tracefile *file, const char *path);

#endif
