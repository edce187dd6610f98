#include "cmd/d8-perf/symbol/symfile.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define FIRST_LINE "profbox symbols 2"
#define LAST_LINE "end"

/* Version 1 of the format differs only in lacking the closing "end" line. */
#define FIRST_LINE_V1 "profbox symbols 1"

enum {
	SYMFILE_SIZE_MAX = 256 << 20,
};

static void write_object(FILE *out, const struct object *object)
{
	fprintf(out, "file %s %s\n", object->id.text[0] ? object->id.text : "-",
		object->path);
	for (size_t i = 0; i < object->segments.count; i++) {
		const Elf64_Phdr *p = &object->segments.list[i];

		fprintf(out, "code %" PRIx64 " %" PRIx64 " %" PRIx64 "\n",
			p->p_vaddr, p->p_filesz, p->p_offset);
	}
	for (size_t i = 0; i < object->symbols.count; i++) {
		const struct symbol *s = &object->symbols.list[i];

		if (s->code_id && !strchr(s->name, '\n'))
			fprintf(out, "name %" PRIx64 " %" PRIx32 " %s\n",
				s->address, s->size, s->name);
	}
}

int symfile_write(const struct addrmap *map, const char *path)
{
	struct outfile file;

	if (outfile_create(&file, path))
		return STATUS_FAILURE;
	/* Keep the file private, because it reveals kernel addresses. */
	fchmod(fileno(file.stream), S_IRUSR | S_IWUSR);
	fputs(FIRST_LINE "\n", file.stream);
	for (size_t i = 0; i < map->objects.count; i++) {
		const struct object *object = &map->objects.list[i];

		if (object->loaded && !strchr(object->path, '\n'))
			write_object(file.stream, object);
	}
	fputs(LAST_LINE "\n", file.stream);
	return outfile_commit(&file);
}

static struct object *read_object(struct addrmap *map, char *rest)
{
	const char *id = strsep(&rest, " ");
	struct object *object = rest ? addrmap_object(map, rest) : NULL;

	if (!object)
		return NULL;
	object->saved = true;
	snprintf(object->id.text, sizeof object->id.text, "%.*s",
		 (int)strspn(id, "0123456789abcdef"), id);
	return object;
}

static bool read_detail(struct object *object, const char *word,
			const char *rest)
{
	Elf64_Phdr p = { .p_type = PT_LOAD, .p_flags = PF_X };

	if (!object || !scan_hex(&rest, &p.p_vaddr) || *rest++ != ' ' ||
	    !scan_hex(&rest, &p.p_filesz) || *rest++ != ' ')
		return false;
	if (!strcmp(word, "name")) {
		object_add(object,
			   (struct symbol){ p.p_vaddr, (uint32_t)p.p_filesz,
					    .name = rest });
		return true;
	}
	return !strcmp(word, "code") && scan_hex(&rest, &p.p_offset) &&
	       array_push(&object->segments, p);
}

/*
 * Returns the next line, or NULL. A line without a newline may have been cut
 * short, so it is not returned.
 */
static char *next_line(char **text)
{
	char *line = strsep(text, "\n");
	size_t length = line && *text ? strlen(line) : 0;

	while (length && strchr("\r ", line[length - 1]))
		line[--length] = '\0';
	return line && *text ? line : NULL;
}

/* Read the lines after the first. Returns whether the file is complete. */
static bool read_body(struct addrmap *map, const char *path, char *text,
		      bool has_last_line)
{
	/* Editors drop a file's last newline, and next_line() then skips it. */
	bool is_whole = ends_with(text, has_last_line ? "\n" LAST_LINE : "\n");
	struct object *object = NULL;
	size_t bad = 0;

	for (char *line; task_step(map->task, "reading the saved symbols", 0) &&
			 (line = next_line(&text));) {
		const char *word = strsep(&line, " ");

		if (line && !strcmp(word, "file"))
			bad += !(object = read_object(map, line));
		else if (!line && !strcmp(word, LAST_LINE))
			is_whole = true;
		else if (*word)
			bad += !line || !read_detail(object, word, line);
	}
	if (bad)
		warning_partial("%s has %zu damaged lines", path, bad);
	/*
	 * The last object may be incomplete, so allow its symbols to come from
	 * this machine's copy of the binary.
	 */
	if (object && !is_whole)
		object->saved = false;
	return is_whole;
}

static void warn_of_cut(const char *path)
{
	warning_partial(
		"%s is cut short, so native functions may lack their names; copy it again",
		path);
}

bool symfile_read(struct addrmap *map, const char *path)
{
	const int fd =
		path_size(path) < SYMFILE_SIZE_MAX ? open_plain(path) : -1;
	size_t size;
	char *text = map->saved_text =
		file_read_all(fd, SYMFILE_SIZE_MAX, &size);
	const char *line = next_line(&text);
	const bool is_v1 = line && ends_with(line, FIRST_LINE_V1);

	if (!is_v1 && (!line || !ends_with(line, FIRST_LINE))) {
		if (map->saved_text)
			warning_partial(
				"%s is damaged or was written by a newer profbox, and is not used",
				path);
		else if (!access(path, F_OK))
			warning_partial(
				"%s is unreadable, over 256 MB or too large for the memory, and is not used",
				path);
		return false;
	}
	if (read_body(map, path, text, !is_v1))
		return is_v1;
	if (!task_is_cancelled(map->task))
		warn_of_cut(path);
	return false;
}

void symfile_check_coverage(const struct addrmap *map, const char *path)
{
	for (size_t i = 0; i < map->objects.count; i++) {
		const struct object *object = &map->objects.list[i];

		if (object->loaded && !object->saved &&
		    !strchr(object->path, '\n')) {
			warn_of_cut(path);
			return;
		}
	}
}
