/* Where a program or a library has the symbols that we know by name. */
#ifndef GIL_EXPORTS_H
#define GIL_EXPORTS_H

#include "lib/proc/elf.h"

struct symbol {
	const char *name;	/* the caller's; a NULL ends a list */
	uint64_t address, size; /* 0 if the file does not define it */
};

/* Find the default version of each, in .dynsym or else in .symtab. */
void exports_find(const struct elf *elf, struct symbol *wanted);

#endif
