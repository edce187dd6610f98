/* The symbols of a program or library, in itself or in its debug file. */
#ifndef D8_ELF_SYMBOLS_H
#define D8_ELF_SYMBOLS_H

#include "cmd/d8-perf/symbol/object.h"

/* Debug files are looked for in the folder and in /usr/lib/debug. */
void elf_symbols_load(struct object *object, const char *folder);

#endif
