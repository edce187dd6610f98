#include "lib/profile/page-files.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

/* viewer/details.js asks for lines by the same two figures. */
enum {
	CONTEXT_LINES = 3, /* around a sampled line */
	LEAD_LINES = 40,   /* a line this near its function's start shows it */
};

enum {
	LINE_BYTES_MAX = 240, /* a minified file is one enormous line */
};

struct excerpt {
	uint32_t file, first, last;
};

/* A position in a source text, which only moves forward. */
struct cursor {
	const char *text;
	uint32_t line;
	const char *line_ends; /* strcspn is much faster with one character */
};

static struct excerpt excerpt_around(const struct profile_function *function,
				     uint32_t line)
{
	struct excerpt excerpt = { function->file };

	if (!line)
		return excerpt;
	if (function->line && line - function->line <= LEAD_LINES)
		excerpt.first = function->line;
	else if (line > CONTEXT_LINES)
		excerpt.first = line - CONTEXT_LINES;
	excerpt.last = line + CONTEXT_LINES;
	return excerpt;
}

static int compare_excerpts(const void *left, const void *right)
{
	const struct excerpt *a = left, *b = right;

	return ORDER(key_of_pair(a->file, a->first),
		     key_of_pair(b->file, b->first));
}

static void write_line(struct json *data, uint32_t number, const char *text,
		       size_t length)
{
	static const char ellipsis[] = "\u2026";
	char key[12], line[LINE_BYTES_MAX + sizeof ellipsis];
	const bool is_cut = length > LINE_BYTES_MAX;

	if (is_cut) {
		/* Do not cut a UTF-8 character in two. */
		length = LINE_BYTES_MAX;
		while (length && ((uint8_t)text[length] & 0xc0) == 0x80)
			length--;
	}
	snprintf(key, sizeof key, "%u", number);
	snprintf(line, sizeof line, "%.*s%s", (int)length, text,
		 is_cut ? ellipsis : "");
	json_string(data, key, line);
}

static void write_excerpt(struct json *data, struct cursor *cursor,
			  const struct excerpt *excerpt)
{
	for (; *cursor->text && cursor->line <= excerpt->last; cursor->line++) {
		const char *end =
			cursor->text + strcspn(cursor->text, cursor->line_ends);

		if (cursor->line >= excerpt->first)
			write_line(data, cursor->line, cursor->text,
				   (size_t)(end - cursor->text));
		cursor->text = end + (starts_with(end, "\r\n") ? 2 : *end != 0);
	}
}

static struct cursor open_source(const struct profile *profile, uint32_t file)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	const char *text = "";

	for (size_t i = 0; i < profile->sources.count; i++)
		if (profile->sources.list[i].file == file)
			text = profile->sources.list[i].text;
	if (starts_with(text, byte_order_mark))
		text += strlen(byte_order_mark);
	return (struct cursor){ text, 1, strchr(text, '\r') ? "\r\n" : "\n" };
}

/* Write the file of the first excerpt, and return the next file's excerpts. */
static const struct excerpt *write_file(struct json *data,
					const struct profile *profile,
					const struct excerpt *excerpt,
					const struct excerpt *end)
{
	const uint32_t file = excerpt->file;
	struct cursor cursor = open_source(profile, file);

	json_object(data, NULL);
	json_integer(data, "id", file);
	json_string(data, "path", profile_string(profile, file));
	json_object(data, "lines");
	for (; excerpt < end && excerpt->file == file; excerpt++)
		write_excerpt(data, &cursor, excerpt);
	json_end(data);
	json_end(data);
	return excerpt;
}

bool page_write_files(struct json *data, const struct profile *profile)
{
	const struct profile_function *functions = profile->functions.list;
	const size_t count = profile->functions.count + profile->frames.count;
	struct excerpt *const excerpts = calloc(count, sizeof *excerpts);
	struct excerpt *end = excerpts;

	if (!excerpts)
		return false;
	for (size_t i = 0; i < profile->functions.count; i++)
		*end++ = excerpt_around(&functions[i], functions[i].line);
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct profile_frame *frame = &profile->frames.list[i];

		*end++ = excerpt_around(&functions[frame->function],
					frame->line);
	}
	sort(excerpts, count, sizeof *excerpts, compare_excerpts);
	json_array(data, "files");
	for (const struct excerpt *next = excerpts; next < end;)
		next = write_file(data, profile, next, end);
	json_end(data);
	free(excerpts);
	return true;
}
