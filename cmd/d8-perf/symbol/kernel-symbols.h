/* Loads the symbols of the running kernel from /proc/kallsyms. */
#ifndef D8_KERNEL_SYMBOLS_H
#define D8_KERNEL_SYMBOLS_H

#include "cmd/d8-perf/symbol/object.h"

/*
 * Find the symbol at the start of the kernel's code. Returns false if kernel
 * addresses are hidden from this user.
 */
bool kernel_symbols_find_start(struct symbol *start);

/* Add the symbols to the object, if the recording was made on this boot. */
void kernel_symbols_load(struct object *object);

#endif
