/*
 * Reads V8's two lists of its generated code: the jitdump and the perf map. V8
 * buffers the jitdump, so a fatal signal loses the newest code, which is often
 * the hottest. The perf map is written line by line and still lists that code,
 * but without times.
 */
#ifndef D8_JITDUMP_H
#define D8_JITDUMP_H

#include <limits.h>

#include "cmd/d8-perf/read/summary.h"
#include "cmd/d8-perf/v8/line-table.h"

/* Where V8 puts the map unless it is told otherwise. */
#define PERF_MAP_FOLDER "/tmp"

/* Write FOLDER/jit-PID.dump, and FOLDER/perf-PID.map. */
int jitdump_format_path(char path[PATH_MAX], const char *folder, uint32_t pid);
int jitdump_format_map_path(char path[PATH_MAX], const char *folder,
			    uint32_t pid);

struct code {
	uint64_t address, size, time;
	const char *name;
	struct line_table_place lines;
};

/* A visitor returns false to stop the reading. */
typedef bool code_visitor(void *context, const struct code *code);

/*
 * Pass each piece of code in the jitdump to a visitor. If the jitdump is cut
 * short or missing, continue with the perf map's later entries, and add their
 * number to *recovered.
 */
void jitdump_read(const char *path, const char *map_path,
		  const struct dump *dump, code_visitor *visit, void *context,
		  uint64_t *recovered);

/* When V8 began the jitdump, in ns since 1970; INT64_MAX if it does not say. */
int64_t jitdump_read_date(const char *path);

/*
 * If the jitdump is cut short, append the perf map's later entries to it, so
 * that perf inject sees them. They have names but no machine code.
 */
int jitdump_repair(const char *path, const char *map_path,
		   const struct dump *dump, uint64_t *recovered);

#endif
