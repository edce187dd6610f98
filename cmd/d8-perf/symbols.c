#include "cmd/d8-perf/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/elf.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/text.h"

#define KALLSYMS "/proc/kallsyms"

enum {
	TEXT_MAX = 256 << 20,
	NOTES_MAX = 1 << 16,
	UNSIZED_MAX = 1 << 20,
};

void object_add(struct object *object, struct symbol symbol)
{
	object->failed |= !array_push(&object->symbols, symbol);
}

void object_free(struct object *object)
{
	free(object->segments.list);
	free(object->symbols.list);
	free(object->strings);
}

char *read_text(const char *path)
{
	const int fd = open_plain(path);
	ARRAY(char) text = { 0 };
	ssize_t count = -1;

	while (fd >= 0 && text.count < TEXT_MAX &&
	       array_reserve(&text, 1 << 16) &&
	       (count = read(fd, text.list + text.count,
			     text.room - text.count)) > 0)
		text.count += (size_t)count;
	if (fd >= 0)
		close(fd);
	if (count) {
		free(text.list);
		return NULL;
	}
	text.list[text.count] = '\0';
	return text.list;
}

/* A line is "ADDRESS TYPE NAME", and perhaps a module. Only code counts. */
static bool parse_kernel_symbol(char *line, struct symbol *symbol)
{
	const char *rest = line;

	line[strcspn(line, "\t\n")] = '\0';
	*symbol = (struct symbol){ 0 };
	if (!scan_hex(&rest, &symbol->address) || strnlen(rest, 4) < 4)
		return false;
	symbol->name = rest + 3;
	return symbol->address && strchr("tTwW", rest[1]);
}

bool kernel_find_start(struct symbol *start)
{
	FILE *file = fopen(KALLSYMS, "re");
	char line[256];
	bool found = false;

	if (!file)
		return false;
	while (!found && fgets(line, sizeof line, file))
		found = ends_with(line, " _text\n") ||
			ends_with(line, " _stext\n");
	fclose(file);
	if (!found || !parse_kernel_symbol(line, start))
		return false;
	start->name = start->name[1] == 's' ? "_stext" : "_text";
	return true;
}

/* The kernel moves at each boot. */
static void load_kernel(struct object *object)
{
	const struct symbol *landmark = &object->landmark;
	bool is_same = false;
	struct symbol symbol;

	if (object->saved || !landmark->name)
		return;
	object->strings = read_text(KALLSYMS);
	for (char *rest = object->strings, *line;
	     (line = strsep(&rest, "\n"));) {
		if (!parse_kernel_symbol(line, &symbol))
			continue;
		object_add(object, symbol);
		is_same |= symbol.address == landmark->address &&
			   !strcmp(symbol.name, landmark->name);
	}
	if (!is_same)
		object->symbols.count = 0;
}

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

/* In a file of debug information alone, the segments are empty. */
static void take_segments(struct object *object, const struct elf *elf)
{
	if (object->segments.count)
		return;
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *p = &elf->segments[i];
		const struct segment segment = { p->p_offset, p->p_filesz,
						 p->p_vaddr };

		if (p->p_type == PT_LOAD && p->p_flags & PF_X)
			object->failed |=
				!array_push(&object->segments, segment);
	}
}

struct harvest {
	struct object *object;
	uint64_t thumb_bit;
};

static void take_symbol(void *context, const Elf64_Sym *symbol, size_t index,
			const char *strings)
{
	const struct harvest *harvest = context;
	const unsigned type = ELF64_ST_TYPE(symbol->st_info);
	const char *name = strings + symbol->st_name;

	(void)index;
	/* _init has no size, and would pass for the stubs that follow it. */
	if ((type == STT_FUNC || type == STT_GNU_IFUNC) && *name &&
	    (symbol->st_size || strcmp(name, "_init") != 0))
		object_add(harvest->object,
			   (struct symbol){
				   symbol->st_value & ~harvest->thumb_bit,
				   (uint32_t)symbol->st_size, .name = name });
}

static void take_symbols(struct object *object, const struct elf *elf,
			 uint32_t table)
{
	struct harvest harvest = { object, elf->header.e_machine == EM_ARM };

	if (!object->strings)
		object->strings =
			elf_visit_symbols(elf, table, take_symbol, &harvest);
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

/* An old perf pads a short id with zeros. */
static bool is_recorded_file(struct object *object, const struct elf *elf)
{
	const struct build_id id = read_id(elf);

	if (!object->id.text[0]
		    ? object->saved
		    : !id.text[0] || !starts_with(object->id.text, id.text)) {
		if (!object->saved)
			warning("%s is not the file that was recorded, so its symbols are not used",
				object->path);
		return false;
	}
	object->id = id;
	return true;
}

static void load_file(struct object *object, const char *folder)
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
	if (fd >= 0)
		close(fd);
}

/* Of several names for one address, the plainest comes last and is found. */
static int by_address(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	if (a->address != b->address)
		return ORDER(a->address, b->address);

	const int plainer = ORDER(strspn(b->name, "_"), strspn(a->name, "_"));

	return plainer ? plainer : strcmp(b->name, a->name);
}

static bool translate(const struct object *object, uint64_t *offset)
{
	for (size_t i = 0; i < object->segments.count; i++) {
		const struct segment *segment = &object->segments.list[i];

		if (*offset - segment->offset < segment->size) {
			*offset += segment->address - segment->offset;
			return true;
		}
	}
	return false;
}

struct symbol *object_find(struct object *object, uint64_t offset,
			   const char *folder)
{
	const bool is_kernel = !strcmp(object->path, KERNEL_NAME);

	if (!object->loaded) {
		if (is_kernel)
			load_kernel(object);
		else
			load_file(object, folder);
		array_sort(&object->symbols, by_address);
		object->loaded = true;
	}
	if (!is_kernel && !translate(object, &offset))
		return NULL;

	struct symbol *list = object->symbols.list;
	size_t low = 0;

	for (size_t high = object->symbols.count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (list[middle].address <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;

	struct symbol *found = &list[low - 1];
	const uint64_t gap = low < object->symbols.count
				     ? list[low].address - found->address
				     : UNSIZED_MAX;

	if (!found->size)
		found->size = gap < UNSIZED_MAX ? (uint32_t)gap : UNSIZED_MAX;
	return offset - found->address < found->size ? found : NULL;
}
