/*
 * Reads and writes STEM.symbols, which lists the native symbols that samples
 * fell in. With it, a recording gives the same names on a machine that lacks
 * the recorded binaries. d8-perf.symbols(5) describes the format.
 */
#ifndef D8_SYMFILE_H
#define D8_SYMFILE_H

#include "cmd/d8-perf/symbol/addrmap.h"

/*
 * Call this before the map is searched. A missing file is not an error. Returns
 * true for a version 1 file that looks whole. That version has no end marker,
 * so call symfile_check_coverage() after the searches.
 */
bool symfile_read(struct addrmap *map, const char *path);

/*
 * Warn that the .symbols file is cut short if samples fell in a binary that it
 * does not list.
 */
void symfile_check_coverage(const struct addrmap *map, const char *path);

/* Call this after the last search of the map. */
int symfile_write(const struct addrmap *map, const char *path);

#endif
