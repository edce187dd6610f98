#include "cmd/gil-trace/elf.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	TABLE_MAX = 16 << 20,
	VERSION_HIDDEN = 0x8000,
};

static bool read_at(const struct elf *elf, uint64_t offset, void *out,
		    size_t size)
{
	return offset <= INT64_MAX &&
	       pread(elf->fd, out, size, (off_t)offset) == (ssize_t)size;
}

bool elf_open(struct elf *elf, int fd)
{
	const unsigned char *ident = elf->header.e_ident;

	elf->fd = fd;
	return read_at(elf, 0, &elf->header, sizeof elf->header) &&
	       !memcmp(ident, ELFMAG, SELFMAG) &&
	       ident[EI_CLASS] == ELFCLASS64 && ident[EI_DATA] == ELFDATA2LSB;
}

static bool read_section(const struct elf *elf, uint32_t index,
			 Elf64_Shdr *section)
{
	return index < elf->header.e_shnum &&
	       read_at(elf, elf->header.e_shoff + index * sizeof *section,
		       section, sizeof *section);
}

static bool find_section(const struct elf *elf, uint32_t type,
			 Elf64_Shdr *section)
{
	for (uint32_t i = 0; read_section(elf, i, section); i++)
		if (section->sh_type == type)
			return true;
	return false;
}

/* With a NUL after it. */
static void *load_section(const struct elf *elf, const Elf64_Shdr *section)
{
	char *bytes = section->sh_size <= TABLE_MAX
			      ? calloc(1, (size_t)section->sh_size + 1)
			      : NULL;

	if (bytes &&
	    read_at(elf, section->sh_offset, bytes, (size_t)section->sh_size))
		return bytes;
	free(bytes);
	return NULL;
}

static void take_symbol(struct symbol *wanted, const char *name,
			const Elf64_Sym *symbol)
{
	for (; wanted->name; wanted++) {
		if (!wanted->address && !strcmp(wanted->name, name)) {
			wanted->address = symbol->st_value;
			wanted->size = symbol->st_size;
		}
	}
}

static bool search_table(const struct elf *elf, uint32_t type,
			 struct symbol *wanted)
{
	Elf64_Shdr table, strings, version_table;

	if (!find_section(elf, type, &table) ||
	    !read_section(elf, table.sh_link, &strings))
		return false;

	const size_t count = (size_t)(table.sh_size / sizeof(Elf64_Sym));
	Elf64_Sym *symbols = load_section(elf, &table);
	char *names = load_section(elf, &strings);
	uint16_t *versions = NULL;

	if (type == SHT_DYNSYM &&
	    find_section(elf, SHT_GNU_versym, &version_table) &&
	    version_table.sh_size == count * sizeof *versions)
		versions = load_section(elf, &version_table);
	for (size_t i = 0; symbols && names && i < count; i++)
		if (symbols[i].st_shndx != SHN_UNDEF &&
		    symbols[i].st_name < strings.sh_size &&
		    !(versions && versions[i] & VERSION_HIDDEN))
			take_symbol(wanted, names + symbols[i].st_name,
				    &symbols[i]);
	free(symbols);
	free(names);
	free(versions);
	/* A static PIE has a .dynsym too, with nothing of use. */
	return count > 3;
}

void elf_find_symbols(const struct elf *elf, struct symbol *wanted)
{
	if (!search_table(elf, SHT_DYNSYM, wanted))
		search_table(elf, SHT_SYMTAB, wanted);
}

static bool read_segment(const struct elf *elf, uint32_t index,
			 Elf64_Phdr *segment)
{
	return index < elf->header.e_phnum &&
	       read_at(elf, elf->header.e_phoff + index * sizeof *segment,
		       segment, sizeof *segment);
}

int64_t elf_offset_of(const struct elf *elf, uint64_t address)
{
	Elf64_Phdr segment;

	for (uint32_t i = 0; read_segment(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD &&
		    address - segment.p_vaddr < segment.p_filesz)
			return (int64_t)(address - segment.p_vaddr +
					 segment.p_offset);
	return -1;
}

uint64_t elf_bias(const struct elf *elf, uint64_t start, uint64_t offset)
{
	Elf64_Phdr segment;

	for (uint32_t i = 0; read_segment(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    offset < segment.p_offset + segment.p_filesz)
			return start - offset -
			       (segment.p_vaddr - segment.p_offset);
	return 0;
}

bool elf_read(const struct elf *elf, uint64_t address, void *out, size_t size)
{
	int64_t offset = elf_offset_of(elf, address);

	return offset >= 0 && read_at(elf, (uint64_t)offset, out, size);
}
