/* The symbols of the running kernel. */
#ifndef D8_KERNEL_SYMBOLS_H
#define D8_KERNEL_SYMBOLS_H

#include "cmd/d8-perf/symbol/symbols.h"

/* Where its code starts. False if that is hidden from us. */
bool kernel_find_start(struct symbol *start);

/* Add them to the object, if this is the kernel that was recorded. */
void kernel_load_symbols(struct object *object);

#endif
