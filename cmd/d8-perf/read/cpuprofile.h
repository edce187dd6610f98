/* A .cpuprofile, as node --cpu-prof and Chrome's DevTools write it. */
#ifndef D8_CPUPROFILE_H
#define D8_CPUPROFILE_H

#include "cmd/d8-perf/read/analysis.h"

enum {
	CPUPROFILE_SIZE_MAX = 1 << 30,
	CPUPROFILE_DEPTH_MAX = 4096, /* V8 records 255 frames */
};

/*
 * Add the samples to a thread of the profile, and note those in which V8 was
 * idle. The text ends in a NUL, and is overwritten. The path is for messages.
 */
int cpuprofile_read(struct analysis *analysis, uint32_t thread, char *text,
		    const char *path);

/* The same for the text of a file. */
int cpuprofile_read_file(struct analysis *analysis, uint32_t thread,
			 const char *path);

#endif
