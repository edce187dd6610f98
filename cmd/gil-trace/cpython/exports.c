#include "cmd/gil-trace/cpython/exports.h"

#include <stdlib.h>
#include <string.h>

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
	/* A static PIE has a .dynsym too, but it is almost empty. */
	if (search.seen < 3)
		free(elf_visit_symbols(elf, SHT_SYMTAB, take_symbol,
				       &(struct search){ wanted }));
}
