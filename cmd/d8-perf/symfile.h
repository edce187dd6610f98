/*
 * STEM.symbols: the native symbols that the samples fell in, kept so that the
 * recording reads the same on a machine without those files. d8-perf.symbols(5)
 * has the format.
 */
#ifndef D8_SYMFILE_H
#define D8_SYMFILE_H

#include "cmd/d8-perf/atlas.h"

/* Before the atlas is asked. It is no fault if there is no such file. */
void symfile_read(struct atlas *atlas, const char *path);

/* After all has been asked. */
int symfile_write(const struct atlas *atlas, const char *path);

#endif
