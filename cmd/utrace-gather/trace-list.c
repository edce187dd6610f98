#include "cmd/utrace-gather/trace-list.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/*
 * Invisible characters that are trimmed from both ends of an entry, in UTF-8.
 */
static const char *const blanks[] = {
	" ",	  "\t", "\f", "\032", /* the end-of-file mark of DOS */
	"\u00a0",		      /* no-break space */
	"\u200b",		      /* zero-width space */
	"\u3000",		      /* ideographic space */
	"\ufeff", /* byte order mark, also where two lists were joined */
};

/*
 * Returns a copy in UTF-8 and updates the size, or returns NULL. A code unit
 * that is not valid, such as half of a surrogate pair, is left out.
 */
static char *to_utf8(const char *encoding, size_t unit, const char *bytes,
		     size_t *size)
{
	iconv_t decoder = iconv_open("UTF-8", encoding);
	size_t left = *size, room = 3 * left;
	char *in = (char *)bytes, *text = calloc(room + 1, 1), *end = text;

	while (text && iconv(decoder, &in, &left, &end, &room) == (size_t)-1 &&
	       left > unit) {
		in += unit;
		left -= unit;
	}
	iconv_close(decoder);
	*size = (size_t)(end - text);
	return text;
}

/*
 * Returns the name of the UTF-16 byte order, or NULL for other text. Without a
 * byte order mark, the first character must be ASCII: one of its bytes is 0.
 */
static const char *detect_utf16(const char *bytes, size_t size)
{
	const bool is_even = size && size % 2 == 0;

	if (starts_with(bytes, "\xfe\xff") || (is_even && !bytes[0]))
		return "UTF-16BE";
	if (starts_with(bytes, "\xff\xfe") || (is_even && !bytes[1]))
		return "UTF-16LE";
	return NULL;
}

/* Returns the text for the caller to free, or NULL after printing why not. */
static char *read_text(const char *path)
{
	size_t size;
	char *text = file_read_all(open(path, O_RDONLY | O_CLOEXEC),
				   LIST_BYTES_MAX, &size);
	const char *utf16 = text ? detect_utf16(text, size) : NULL;

	if (utf16) {
		char *bytes = text;

		text = to_utf8(utf16, 2, bytes, &size);
		free(bytes);
	}
	if (text && strlen(text) == size)
		return text;
	if (text)
		fail("%s has NUL bytes; save it as plain text, in UTF-8", path);
	else if (errno == EFBIG)
		fail("%s is over %d MiB; is it a list of traces?", path,
		     LIST_BYTES_MAX >> 20);
	else
		fail("cannot read %s: %m", path);
	free(text);
	return NULL;
}

static char *trim(char *text)
{
	size_t before;

	do {
		before = strlen(text);
		for (size_t i = 0; i < LENGTH(blanks); i++) {
			if (starts_with(text, blanks[i]))
				text += strlen(blanks[i]);
			if (ends_with(text, blanks[i]))
				text[strlen(text) - strlen(blanks[i])] = '\0';
		}
	} while (strlen(text) != before);
	return text;
}

/* Returns the entry on a line, or "" if the line has none. */
static char *strip_comment(char *line)
{
	line = trim(line);
	if (*line == ';' || *line == '#' || starts_with(line, "//"))
		*line = '\0';
	for (char *c = line; *c; c++) {
		if ((*c == ' ' || *c == '\t') && starts_with(c + 1, "//")) {
			*c = '\0';
			break;
		}
	}
	return trim(line);
}

int trace_folder_name(char name[PATH_MAX], const char *entry)
{
	entry = path_skip_dot(entry + strspn(entry, "/"));
	if (path_format(name, "%s", entry))
		return STATUS_FAILURE;
	for (size_t end = strlen(name); end && name[end - 1] == '/';)
		name[--end] = '\0';
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '_';
	return 0;
}

bool trace_folder_holds(const char *entry, const char *path)
{
	char name[PATH_MAX];

	return !trace_folder_name(name, entry) && starts_with(path, name) &&
	       path[strlen(name)] == '/';
}

static bool can_name_folder(const char *name)
{
	return *name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static int append(struct trace_list *traces, const char *name, const char *path,
		  size_t line)
{
	if (!array_reserve(traces, 1))
		return fail_memory();

	struct trace *trace = &traces->list[traces->count++];

	*trace = (struct trace){ strdup(name), path ? strdup(path) : NULL,
				 line };
	return !trace->name || (path && !trace->path) ? fail_memory() : 0;
}

struct parser {
	struct trace_list *traces;
	struct names *names; /* name N + 1 is that of trace N */
	const char *file;
	char folder[PATH_MAX];
	size_t line;
};

static int entry_path(char path[PATH_MAX], const struct parser *parser,
		      const char *entry)
{
	if (entry[0] == '/')
		return path_format(path, "%s", entry);
	return path_format(path, "%s%s%s", parser->folder,
			   ends_with(parser->folder, "/") ? "" : "/",
			   path_skip_dot(entry));
}

static int add_entry(const struct parser *parser, const char *entry)
{
	struct trace_list *traces = parser->traces;
	char name[PATH_MAX], path[PATH_MAX];

	if (trace_folder_name(name, entry) || entry_path(path, parser, entry))
		return STATUS_FAILURE;
	if (!can_name_folder(name))
		return fail("%s:%zu: '%s' names no trace", parser->file,
			    parser->line, entry);

	const uint32_t number = names_add(parser->names, name, SIZE_MAX);

	if (!number)
		return fail_memory();
	if (number <= traces->count) {
		const struct trace *other = &traces->list[number - 1];

		if (strcmp(other->path, path) != 0)
			return fail(
				"%s:%zu: %s collides with line %zu: both results would be called %s",
				parser->file, parser->line, entry, other->line,
				name);
		warning("%s:%zu: %s is a duplicate of line %zu; it runs once",
			parser->file, parser->line, entry, other->line);
		return 0;
	}
	if (traces->count == LIST_TRACES_MAX)
		return fail("%s lists more than %d traces", parser->file,
			    LIST_TRACES_MAX);
	return append(traces, name, path, parser->line);
}

static bool entry_exists(const struct parser *parser, const char *entry)
{
	char path[PATH_MAX];

	return strlen(entry) < PATH_MAX / 2 &&
	       !entry_path(path, parser, entry) && !access(path, F_OK);
}

char *trace_respell(const char *entry)
{
	const char *rest = entry;

	while (*rest && utf8_length(rest))
		rest += utf8_length(rest);

	char *copy =
		*rest ? to_utf8("CP1252", 1, entry, &(size_t){ strlen(entry) })
		      : strdup(entry);

	if (!copy)
		return NULL;

	char *name = trim(copy);
	size_t length = strlen(name);

	if (length > 2 && strchr("\"'", name[0]) &&
	    name[length - 1] == name[0]) {
		name[length - 1] = '\0';
		name++;
	}
	for (char *backslash = name; (backslash = strchr(backslash, '\\'));)
		*backslash = '/';
	return memmove(copy, name, strlen(name) + 1);
}

/*
 * Respell an entry only if it names no file as written, and does when
 * respelled.
 */
static int add_line(const struct parser *parser, char *line)
{
	const char *entry = strip_comment(line);

	if (!*entry)
		return 0;

	char *other = entry_exists(parser, entry) ? NULL : trace_respell(entry);
	int status = add_entry(
		parser, other && entry_exists(parser, other) ? other : entry);

	free(other);
	return status;
}

int trace_list_read(struct trace_list *traces, const char *path,
		    const char *folder)
{
	struct names names = { 0 };
	struct parser parser = { .traces = traces,
				 .names = &names,
				 .file = path };

	*traces = (struct trace_list){ 0 };
	/*
	 * Paths must be absolute, because the launcher may change its
	 * directory.
	 */
	if (path_absolute(parser.folder, folder))
		return STATUS_FAILURE;

	char *text = read_text(path);
	int status = !text;

	for (char *line = text, *next; !status && *line; line = next) {
		size_t length = strcspn(line, "\r\n");

		next = line + length +
		       (starts_with(line + length, "\r\n") ? 2
							   : !!line[length]);
		line[length] = '\0';
		parser.line++;
		status =
			length < PATH_MAX
				? add_line(&parser, line)
				: fail("%s:%zu: the line is too long for a path",
				       path, parser.line);
	}
	names_free(&names);
	free(text);
	return status || traces->count ? status
				       : fail("%s lists no traces", path);
}

int trace_list_of_name(struct trace_list *traces, const char *name)
{
	char clean[PATH_MAX];

	*traces = (struct trace_list){ 0 };
	if (trace_folder_name(clean, name))
		return STATUS_USAGE;
	if (!can_name_folder(clean))
		return fail_usage("--name '%s' cannot name a folder", name);
	return append(traces, clean, NULL, 0);
}

void trace_list_free(struct trace_list *traces)
{
	for (size_t i = 0; i < traces->count; i++) {
		free(traces->list[i].name);
		free(traces->list[i].path);
	}
	free(traces->list);
	*traces = (struct trace_list){ 0 };
}
