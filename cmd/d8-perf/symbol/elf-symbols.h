/* The symbols of a program or library, in itself or in its debug file. */
#ifndef D8_ELF_SYMBOLS_H
#define D8_ELF_SYMBOLS_H

#include "cmd/d8-perf/symbol/symbols.h"

/* Debug files are looked for in the folder and in /usr/lib/debug. */
void binary_load_symbols(struct object *object, const char *folder);

#endif
