/* The symbols of a 64-bit ELF file, which may be anyone's and is not trusted.
 */
#ifndef GIL_ELF_H
#define GIL_ELF_H

#include <elf.h>

#include "lib/base.h"

struct symbol {
	const char *name;	/* the caller's; a NULL ends a list */
	uint64_t address, size; /* 0 if the file does not define it */
};

struct elf {
	int fd;
	Elf64_Ehdr header;
};

/* False unless it is 64-bit and little-endian. The descriptor stays yours. */
bool elf_open(struct elf *elf, int fd);

/* Find the default version of each, in .dynsym or else in .symtab. */
void elf_find_symbols(const struct elf *elf, struct symbol *wanted);

/* Where in the file an address is, or -1. */
int64_t elf_offset_of(const struct elf *elf, uint64_t address);

/* What to add to an address, given where the code at an offset is mapped. */
uint64_t elf_bias(const struct elf *elf, uint64_t start, uint64_t offset);

/* Read what an address holds at the start of the program. */
bool elf_read(const struct elf *elf, uint64_t address, void *out, size_t size);

#endif
