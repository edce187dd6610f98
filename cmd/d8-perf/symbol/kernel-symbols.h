/* The symbols of the running kernel. */
#ifndef D8_KERNEL_SYMBOLS_H
#define D8_KERNEL_SYMBOLS_H

#include "cmd/d8-perf/symbol/object.h"

/* Where its code starts. False if that is hidden from us. */
bool kernel_symbols_find_start(struct symbol *start);

/* Add them to the object, if this is the kernel that was recorded. */
void kernel_symbols_load(struct object *object);

#endif
