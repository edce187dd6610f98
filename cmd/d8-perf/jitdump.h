/*
 * V8 buffers its jitdump, so death by a signal loses the newest code, which is
 * often the hottest. The perf map is written line by line, and still has it.
 */
#ifndef D8_JITDUMP_H
#define D8_JITDUMP_H

#include "cmd/d8-perf/perfdata.h"

/*
 * If the dump at path was cut, give it what it lacks from the map, and add the
 * number of those entries to *recovered. They have names, but no machine code.
 */
int jitdump_mend(const char *path, const char *map_path,
		 const struct dump *dump, uint64_t *recovered);

#endif
