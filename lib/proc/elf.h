/*
 * A reader of untrusted little-endian ELF files. The contents of a 32-bit file
 * are returned in the 64-bit types.
 */
#ifndef LIB_ELF_H
#define LIB_ELF_H

#include <elf.h>

#include "lib/base/base.h"

struct elf {
	int fd;
	uint64_t size;
	bool is_64_bit, has_loader;
	Elf64_Ehdr header;
	Elf64_Phdr segments[24]; /* the first that are loaded, and notes */
	size_t segment_count;
};

/* The caller still owns the descriptor. */
bool elf_open(struct elf *elf, int fd);

bool elf_find_section(const struct elf *elf, uint32_t type,
		      Elf64_Shdr *section);

/* Bytes of the file, with a NUL after them, for you to free; or NULL. */
void *elf_load(const struct elf *elf, uint64_t offset, uint64_t size);

/*
 * Translate a file offset of code to its link-time address. Returns false if no
 * executable segment holds the offset. The segments are those of a struct elf,
 * or a copy of them that was kept after the file was closed.
 */
bool elf_offset_to_address(const Elf64_Phdr *segments, size_t count,
			   uint64_t offset, uint64_t *address);

/* The file offset of a link-time address, or -1 if the file has no such byte.
 */
int64_t elf_address_to_offset(const struct elf *elf, uint64_t address);

/*
 * The load bias (run-time address less link-time address) in a process that
 * maps the file's code from `offset` at `start`. Returns 0 if no code is there.
 */
uint64_t elf_load_bias(const struct elf *elf, uint64_t start, uint64_t offset);

/* Read the bytes that a link-time address holds when the program starts. */
bool elf_read(const struct elf *elf, uint64_t address, void *out, size_t size);

/*
 * Show the defined symbols of SHT_SYMTAB or SHT_DYNSYM to a function. Returns
 * the strings that st_name counts into, for you to free; NULL with no table.
 */
typedef void elf_visitor(void *context, const Elf64_Sym *symbol, size_t index,
			 const char *strings);
char *elf_visit_symbols(const struct elf *elf, uint32_t type,
			elf_visitor *visit, void *context);

#endif
