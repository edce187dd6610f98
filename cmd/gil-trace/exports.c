#include "cmd/gil-trace/exports.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	VERSION_HIDDEN = 0x8000,
};

struct search {
	struct symbol *wanted;
	uint16_t *versions;
	size_t version_count, seen;
};

static void take_symbol(void *context, const Elf64_Sym *symbol, size_t index,
			const char *strings)
{
	struct search *search = context;

	search->seen++;
	if (index < search->version_count &&
	    search->versions[index] & VERSION_HIDDEN)
		return;
	for (struct symbol *wanted = search->wanted; wanted->name; wanted++) {
		if (!wanted->address &&
		    !strcmp(wanted->name, strings + symbol->st_name)) {
			wanted->address = symbol->st_value;
			wanted->size = symbol->st_size;
		}
	}
}

void exports_find(const struct elf *elf, struct symbol *wanted)
{
	struct search search = { wanted };
	Elf64_Shdr section;

	if (elf_find_section(elf, SHT_GNU_versym, &section) &&
	    (search.versions =
		     elf_load(elf, section.sh_offset, section.sh_size)))
		search.version_count =
			(size_t)section.sh_size / sizeof *search.versions;
	free(elf_visit_symbols(elf, SHT_DYNSYM, take_symbol, &search));
	free(search.versions);
	/* A static PIE has a .dynsym too, with nothing of use. */
	if (search.seen < 3)
		free(elf_visit_symbols(elf, SHT_SYMTAB, take_symbol,
				       &(struct search){ wanted }));
}

uint64_t exports_bias(const struct elf *elf, uint64_t start, uint64_t offset)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *segment = &elf->segments[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    offset < segment->p_offset + segment->p_filesz)
			return start - offset -
			       (segment->p_vaddr - segment->p_offset);
	}
	return 0;
}

int64_t elf_offset_of(const struct elf *elf, uint64_t address)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *segment = &elf->segments[i];

		if (segment->p_type == PT_LOAD &&
		    address - segment->p_vaddr < segment->p_filesz)
			return (int64_t)(address - segment->p_vaddr +
					 segment->p_offset);
	}
	return -1;
}

bool elf_read(const struct elf *elf, uint64_t address, void *out, size_t size)
{
	int64_t offset = elf_offset_of(elf, address);

	return offset >= 0 &&
	       pread(elf->fd, out, size, offset) == (ssize_t)size;
}
