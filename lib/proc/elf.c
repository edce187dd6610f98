#include "lib/proc/elf.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	TABLE_MAX = 1 << 30,
};

static bool read_at(const struct elf *elf, uint64_t offset, void *out,
		    size_t size)
{
	return offset <= elf->size &&
	       pread(elf->fd, out, size, (off_t)offset) == (ssize_t)size;
}

static bool read_segment(const struct elf *elf, uint32_t index, Elf64_Phdr *out)
{
	const uint64_t table = elf->header.e_phoff;
	Elf32_Phdr p;

	if (index >= elf->header.e_phnum)
		return false;
	if (elf->is_64_bit)
		return read_at(elf, table + index * sizeof *out, out,
			       sizeof *out);
	if (!read_at(elf, table + index * sizeof p, &p, sizeof p))
		return false;
	*out = (Elf64_Phdr){ .p_type = p.p_type,
			     .p_flags = p.p_flags,
			     .p_offset = p.p_offset,
			     .p_vaddr = p.p_vaddr,
			     .p_filesz = p.p_filesz };
	return true;
}

static bool read_section(const struct elf *elf, uint32_t index, Elf64_Shdr *out)
{
	const uint64_t table = elf->header.e_shoff;
	Elf32_Shdr s;

	if (index >= elf->header.e_shnum)
		return false;
	if (elf->is_64_bit)
		return read_at(elf, table + index * sizeof *out, out,
			       sizeof *out);
	if (!read_at(elf, table + index * sizeof s, &s, sizeof s))
		return false;
	*out = (Elf64_Shdr){ .sh_type = s.sh_type,
			     .sh_offset = s.sh_offset,
			     .sh_size = s.sh_size,
			     .sh_link = s.sh_link };
	return true;
}

static void widen_header(Elf64_Ehdr *header)
{
	Elf32_Ehdr h;

	memcpy(&h, header, sizeof h);
	*header = (Elf64_Ehdr){ .e_machine = h.e_machine,
				.e_phoff = h.e_phoff,
				.e_shoff = h.e_shoff,
				.e_phnum = h.e_phnum,
				.e_shnum = h.e_shnum };
}

bool elf_open(struct elf *elf, int fd)
{
	const unsigned char *ident = elf->header.e_ident;
	Elf64_Phdr segment;
	struct stat st;

	*elf = (struct elf){ .fd = fd };
	if (fstat(fd, &st) ||
	    !read_at(elf, 0, &elf->header, sizeof elf->header) ||
	    memcmp(ident, ELFMAG, SELFMAG) != 0 ||
	    ident[EI_DATA] != ELFDATA2LSB)
		return false;
	elf->size = (uint64_t)st.st_size;
	elf->is_64_bit = ident[EI_CLASS] == ELFCLASS64;
	if (!elf->is_64_bit)
		widen_header(&elf->header);
	for (uint32_t i = 0; elf->segment_count < LENGTH(elf->segments) &&
			     read_segment(elf, i, &segment);
	     i++) {
		elf->has_loader |= segment.p_type == PT_INTERP;
		if (segment.p_type == PT_LOAD || segment.p_type == PT_NOTE)
			elf->segments[elf->segment_count++] = segment;
	}
	return true;
}

bool elf_find_section(const struct elf *elf, uint32_t type, Elf64_Shdr *section)
{
	for (uint32_t i = 0; read_section(elf, i, section); i++)
		if (section->sh_type == type)
			return true;
	return false;
}

void *elf_load(const struct elf *elf, uint64_t offset, uint64_t size)
{
	char *bytes = size <= elf->size && size <= TABLE_MAX
			      ? calloc(1, (size_t)size + 1)
			      : NULL;

	if (bytes && read_at(elf, offset, bytes, (size_t)size))
		return bytes;
	free(bytes);
	return NULL;
}

static bool is_code(const Elf64_Phdr *segment)
{
	return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

bool elf_offset_to_address(const Elf64_Phdr *segments, size_t count,
			   uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < count; i++) {
		const Elf64_Phdr *p = &segments[i];

		if (is_code(p) && offset - p->p_offset < p->p_filesz) {
			*address = offset - p->p_offset + p->p_vaddr;
			return true;
		}
	}
	return false;
}

int64_t elf_address_to_offset(const struct elf *elf, uint64_t address)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *p = &elf->segments[i];

		if (p->p_type == PT_LOAD && address - p->p_vaddr < p->p_filesz)
			return (int64_t)(address - p->p_vaddr + p->p_offset);
	}
	return -1;
}

/* A mapping starts on a page boundary, which may lie before its segment. */
uint64_t elf_load_bias(const struct elf *elf, uint64_t start, uint64_t offset)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *p = &elf->segments[i];

		if (is_code(p) && offset < p->p_offset + p->p_filesz)
			return start - (offset - p->p_offset + p->p_vaddr);
	}
	return 0;
}

bool elf_read(const struct elf *elf, uint64_t address, void *out, size_t size)
{
	const int64_t offset = elf_address_to_offset(elf, address);

	return offset >= 0 && read_at(elf, (uint64_t)offset, out, size);
}

static Elf64_Sym widen_symbol(const Elf32_Sym *s)
{
	return (Elf64_Sym){ s->st_name,	 s->st_info,  s->st_other,
			    s->st_shndx, s->st_value, s->st_size };
}

char *elf_visit_symbols(const struct elf *elf, uint32_t type,
			elf_visitor *visit, void *context)
{
	const size_t size =
		elf->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	Elf64_Shdr table, text;

	if (!elf_find_section(elf, type, &table) ||
	    !read_section(elf, table.sh_link, &text))
		return NULL;

	void *entries = elf_load(elf, table.sh_offset, table.sh_size);
	char *strings =
		entries ? elf_load(elf, text.sh_offset, text.sh_size) : NULL;

	for (size_t i = 0; strings && i < table.sh_size / size; i++) {
		const Elf64_Sym symbol =
			elf->is_64_bit ? ((Elf64_Sym *)entries)[i]
				       : widen_symbol((Elf32_Sym *)entries + i);

		if (symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_name < text.sh_size)
			visit(context, &symbol, i, strings);
	}
	free(entries);
	return strings;
}
