/*
 * V8's two lists of its code. It buffers the jitdump, so death by a signal
 * loses the newest code, which is often the hottest. The perf map is written
 * line by line and still has it, but has no times.
 */
#ifndef D8_JITDUMP_H
#define D8_JITDUMP_H

#include "cmd/d8-perf/read/summary.h"
#include <limits.h>

/* Where V8 puts the map unless it is told otherwise. */
#define PERF_MAP_FOLDER "/tmp"

/* Write FOLDER/jit-PID.dump, and FOLDER/perf-PID.map. */
int jitdump_format_path(char path[PATH_MAX], const char *folder, uint32_t pid);
int jitdump_format_map_path(char path[PATH_MAX], const char *folder,
			    uint32_t pid);

struct code {
	uint64_t address, size, time;
	const char *name;
};

/* It returns whether to go on. */
typedef bool code_visitor(void *context, const struct code *code);

/*
 * Show the code in the dump at path to a function. If the dump is cut or
 * missing, go on with what else the map has, and add its number to *recovered.
 */
void jitdump_read(const char *path, const char *map_path,
		  const struct dump *dump, code_visitor *visit, void *context,
		  uint64_t *recovered);

/* Put that rest into a cut dump, for perf. It has names but no machine code. */
int jitdump_repair(const char *path, const char *map_path,
		   const struct dump *dump, uint64_t *recovered);

#endif
