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

/* What to add to an address, given where the code at an offset is mapped. */
uint64_t exports_bias(const struct elf *elf, uint64_t start, uint64_t offset);

/* Where in the file an address is, or -1. */
int64_t elf_offset_of(const struct elf *elf, uint64_t address);

/* Read what an address holds at the start of the program. */
bool elf_read(const struct elf *elf, uint64_t address, void *out, size_t size);

#endif
