/*
 * STEM.symbols: the native symbols that the samples fell in, kept so that the
 * recording reads the same on a machine without those files. d8-perf.symbols(5)
 * has the format.
 */
#ifndef D8_SYMFILE_H
#define D8_SYMFILE_H

#include "cmd/d8-perf/symbol/addrmap.h"

/*
 * Before the map is asked. It is no fault if there is no such file. Returns
 * true for a file of version 1 that looks whole: that version does not mark its
 * end, so follow it with symfile_check_coverage().
 */
bool symfile_read(struct addrmap *map, const char *path);

/* Warn of a cut if samples fell in a file that the saved symbols do not list.
 */
void symfile_check_coverage(const struct addrmap *map, const char *path);

/* After all has been asked. */
int symfile_write(const struct addrmap *map, const char *path);

#endif
