/*
 * The .inspector file, in which --pid keeps the profiles of a node's threads.
 * d8-perf.inspector(5) describes it.
 */
#ifndef D8_INSPECTOR_FILE_H
#define D8_INSPECTOR_FILE_H

#include <stdio.h>

#include "cmd/d8-perf/read/analysis.h"

#define INSPECTOR_EXTENSION ".inspector"
#define INSPECTOR_MAGIC "{\"d8-perf.inspector\":"

struct inspector_header {
	uint32_t pid, hertz;
	int64_t started; /* the process, in seconds since 1970 */
	const char *title;
};

void inspector_file_write_header(FILE *out, struct inspector_header header);

/*
 * The worker is 0 for the main thread. The profile is the text of a .cpuprofile
 * on one line, or NULL to record that the thread's last samples were lost.
 */
void inspector_file_write_piece(FILE *out, uint32_t worker, const char *name,
				const char *profile);

/* Add the file as the analysis's next run. */
int inspector_file_read(struct analysis *analysis, const char *path);

#endif
