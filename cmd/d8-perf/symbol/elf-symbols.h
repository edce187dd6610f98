/*
 * Loads the symbols of a program or library, from the file itself or from its
 * separate debug file.
 */
#ifndef D8_ELF_SYMBOLS_H
#define D8_ELF_SYMBOLS_H

#include "cmd/d8-perf/symbol/object.h"

/* Debug files are looked for under the folder and under /usr/lib/debug. */
void elf_symbols_load(struct object *object, const char *folder);

#endif
