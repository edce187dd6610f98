/* Looks an address up in a file's symbols, and loads them on first use. */
#ifndef D8_SYMBOLS_H
#define D8_SYMBOLS_H

#include "cmd/d8-perf/symbol/object.h"
#include "lib/proc/task.h"

/*
 * Returns the symbol at an offset in the file, or at an address in the kernel.
 * Returns NULL if there is none, or if the task is cancelled during loading.
 * The folder is searched for separate debug files.
 */
struct symbol *symbols_find(struct object *object, uint64_t offset,
			    const char *folder, struct task *task);

#endif
