/* Looks up symbols by name in an executable or a shared library. */
#ifndef GIL_EXPORTS_H
#define GIL_EXPORTS_H

#include "lib/proc/elf.h"

struct symbol {
	const char *name;	/* set by the caller; NULL ends a list */
	uint64_t address, size; /* 0 if the file does not define it */
};

/* Find the default version of each symbol, in .dynsym or else in .symtab. */
void exports_find(const struct elf *elf, struct symbol *wanted);

#endif
