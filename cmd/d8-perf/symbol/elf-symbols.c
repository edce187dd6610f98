#include "cmd/d8-perf/symbol/elf-symbols.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/elf.h"

enum {
	NOTES_MAX = 1 << 16,
};

static struct build_id find_id_in_notes(const char *notes, size_t size)
{
	for (size_t at = 0; at + sizeof(Elf32_Nhdr) <= size;) {
		Elf32_Nhdr note;

		memcpy(&note, notes + at, sizeof note);
		if (note.n_namesz > size || note.n_descsz > size)
			break;

		const size_t name = at + sizeof note;
		const size_t body = name + ((note.n_namesz + 3) & ~3U);

		at = body + ((note.n_descsz + 3) & ~3U);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID &&
		    !strcmp(notes + name, "GNU"))
			return build_id_of(notes + body, note.n_descsz);
	}
	return (struct build_id){ "" };
}

static struct build_id read_id(const struct elf *elf)
{
	struct build_id id = { "" };

	for (size_t i = 0; i < elf->segment_count && !id.text[0]; i++) {
		const Elf64_Phdr *p = &elf->segments[i];
		char *notes = p->p_type == PT_NOTE && p->p_filesz <= NOTES_MAX
				      ? elf_load(elf, p->p_offset, p->p_filesz)
				      : NULL;

		if (notes)
			id = find_id_in_notes(notes, (size_t)p->p_filesz);
		free(notes);
	}
	return id;
}

/*
 * Keep the segments that are already known, because those of a separate debug
 * file are empty.
 */
static void take_segments(struct object *object, const struct elf *elf)
{
	if (object->segments.count)
		return;
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *p = &elf->segments[i];

		if (p->p_type == PT_LOAD && p->p_flags & PF_X)
			object->failed |= !array_push(&object->segments, *p);
	}
}

struct loader {
	struct object *object;
	uint64_t thumb_bit;
};

static void take_symbol(void *context, const Elf64_Sym *symbol, size_t index,
			const char *strings)
{
	const struct loader *loader = context;
	const unsigned type = ELF64_ST_TYPE(symbol->st_info);
	const char *name = strings + symbol->st_name;

	(void)index;
	/*
	 * Skip an _init that has no size: it would cover the PLT stubs after
	 * it.
	 */
	if ((type == STT_FUNC || type == STT_GNU_IFUNC) && *name &&
	    (symbol->st_size || strcmp(name, "_init") != 0))
		object_add(loader->object,
			   (struct symbol){
				   symbol->st_value & ~loader->thumb_bit,
				   (uint32_t)symbol->st_size, .name = name });
}

static void take_symbols(struct object *object, const struct elf *elf,
			 uint32_t table)
{
	struct loader loader = { object, elf->header.e_machine == EM_ARM };
	Elf64_Shdr section;

	if (object->strings || !elf_find_section(elf, table, &section))
		return;
	object->strings = elf_visit_symbols(elf, table, take_symbol, &loader);
	if (!object->strings)
		warning_partial(
			"a symbol table of %s is damaged, over 1 GB or too large for the memory, and is not used",
			object->path);
}

static void load_debug_file(struct object *object, const char *folder)
{
	const char *id = object->id.text;
	char path[2 * PATH_MAX];
	struct elf elf;

	if (strlen(id) < 3)
		return;
	snprintf(path, sizeof path, "%s/.build-id/%.2s/%s.debug", folder, id,
		 id + 2);

	const int fd = open_plain(path);

	if (fd < 0)
		return;
	if (elf_open(&elf, fd)) {
		take_segments(object, &elf);
		take_symbols(object, &elf, SHT_SYMTAB);
	}
	close(fd);
}

/*
 * Whether the file has the recorded build id. Only a prefix is compared,
 * because an old perf pads a short id with zeros.
 */
static bool is_recorded_file(struct object *object, const struct elf *elf)
{
	const struct build_id id = read_id(elf);

	if (!object->id.text[0]
		    ? object->saved
		    : !id.text[0] || !starts_with(object->id.text, id.text)) {
		if (!object->saved)
			warning_partial(
				"%s is not the file that was recorded, so its symbols are not used",
				object->path);
		return false;
	}
	object->id = id;
	return true;
}

void elf_symbols_load(struct object *object, const char *folder)
{
	const int fd = *object->path == '/' ? open_plain(object->path) : -1;
	struct elf elf;
	const bool is_here =
		fd >= 0 && elf_open(&elf, fd) && is_recorded_file(object, &elf);

	if (is_here) {
		take_segments(object, &elf);
		take_symbols(object, &elf, SHT_SYMTAB);
	}
	load_debug_file(object, folder);
	load_debug_file(object, "/usr/lib/debug");
	if (is_here)
		take_symbols(object, &elf, SHT_DYNSYM);
	/*
	 * Warn only of a real file, which has a build id. [vdso] and shared
	 * memory are never readable.
	 */
	if (fd < 0 && *object->path == '/' && object->id.text[0] &&
	    !object->saved && !object->symbols.count)
		warning_partial(
			"cannot read %s, so its functions have no names",
			object->path);
	if (fd >= 0)
		close(fd);
}
