#include "cmd/d8-perf/sourcemap/script.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/read/target-file.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define URL_KEY "sourceMappingURL="

enum {
	/* How many segments may lie between a function's name and its "(". */
	NAME_DISTANCE_MAX = 64,
};

bool is_identifier_part(char c)
{
	return isalnum((uint8_t)c) || c == '_' || c == '$';
}

/* Remove "." and ".." and doubled slashes from a path, without following links.
 */
static void normalize(char *path)
{
	char *const start = path + (*path == '/'), *out = start, *floor = start;

	for (const char *in = start; *in;) {
		const size_t length = strcspn(in, "/");
		const size_t step = length + (in[length] == '/');
		const bool is_up = length == 2 && starts_with(in, "..");

		if (is_up && out > floor) {
			do
				out--;
			while (out > floor && out[-1] != '/');
		} else if (is_up ? start == path : length > (*in == '.')) {
			out = (char *)memmove(out, in, step) + step;
			floor = is_up ? out : floor;
		}
		in += step;
	}
	*out = '\0';
}

/* Resolve a URL that stands in the file at base. It is cut if it is too long.
 */
static void resolve(char path[PATH_MAX], const char *base, const char *prefix,
		    const char *url)
{
	char whole[PATH_MAX];

	if (strstr(url, "://") || !*prefix)
		snprintf(whole, sizeof whole, "%s", url);
	else
		snprintf(whole, sizeof whole, "%s%s%s", prefix,
			 ends_with(prefix, "/") ? "" : "/", url);

	const bool is_file = starts_with(whole, "file:///");
	const bool is_remote = !is_file && strstr(whole, "://");
	const char *name =
		url_unescape(whole + (is_file ? strlen("file://") : 0));
	const int folder =
		is_remote || *name == '/' ? 0 : (int)(path_base(base) - base);

	if (snprintf(path, PATH_MAX, "%.*s%s", folder, base, name) >= 0 &&
	    !is_remote)
		normalize(path);
}

void script_source_path(const struct script *script,
			const struct map_source *source, char path[PATH_MAX])
{
	resolve(path, script->map_path, source->root, source->url);
}

/*
 * Find the URL in the comments that end a script, and cut it off. Further up,
 * the same words may be in a string or belong to a module that was bundled.
 */
static char *cut_map_url(char *text, size_t length)
{
	for (char *end = text + length; end > text;) {
		char *line = end - 1;

		while (line > text && line[-1] != '\n' && line[-1] != '\r')
			line--;

		char *key = memmem(line, (size_t)(end - line), URL_KEY,
				   strlen(URL_KEY));
		const char *first = line + strspn(line, " \t");
		char *url = key ? key + strlen(URL_KEY) : NULL;
		const char *mark = key;

		while (key && mark > line && isblank((uint8_t)mark[-1]))
			mark--;
		if (key && mark - line >= 3 && mark[-3] == '/' &&
		    (mark[-1] == '#' || mark[-1] == '@')) {
			url += strspn(url, " \t");
			length = strcspn(url,
					 mark[-2] == '*' ? "*\r\n" : "\r\n");
			while (length && isblank((uint8_t)url[length - 1]))
				length--;
			url[length] = '\0';
			/* A quote shows that this is a string of the program.
			 */
			return strpbrk(url, "\"`") ? NULL : url;
		}
		if (!strchr("/\r\n", *first))
			break;
		end = line;
	}
	return NULL;
}

/*
 * V8 and source maps count columns in UTF-16. So replace each character beyond
 * ASCII by as many bytes as it has units there, and note where the lines start.
 */
static bool index_lines(struct script *script)
{
	char *const text = script->text, *out = text;
	bool ok = array_push(&script->line_starts, 0);

	for (const char *in = skip_byte_order_mark(text); *in && ok;) {
		const size_t size = *in & 0x80 ? utf8_length(in) : 1;
		const bool ends_line =
			*in == '\n' || (*in == '\r' && in[1] != '\n') ||
			(size == 3 && (starts_with(in, "\u2028") ||
				       starts_with(in, "\u2029")));

		*out++ = (char)(size == 1 ? *in : '?');
		if (size == 4)
			*out++ = '?';
		in += size ? size : 1;
		if (ends_line)
			ok = array_push(&script->line_starts,
					(uint32_t)(out - text));
	}
	*out = '\0';
	script->length = (size_t)(out - text);
	return ok;
}

static char *decode_data_url(const char *url)
{
	const char *comma = url + strcspn(url, ",");
	char *text = strdup(comma + (*comma == ','));

	if (text)
		url_unescape(text);
	if (text &&
	    memmem(url, (size_t)(comma - url), ";base64", strlen(";base64")))
		base64_decode(text);
	return text;
}

/* Without a URL, look for the map that tools leave beside a script unnamed. */
static void read_map(struct script *script, int root, const char *path,
		     char *url)
{
	struct target_file file = { 0 };

	if (url && starts_with(url, "data:")) {
		snprintf(script->map_path, PATH_MAX, "%s", path);
		file.text = decode_data_url(url);
	} else {
		if (url) {
			url[strcspn(url, "?#")] = '\0';
			resolve(script->map_path, path, "", url);
		}
		/* A map on a web server is not fetched, but may be here too. */
		if (!url || strstr(script->map_path, "://"))
			snprintf(script->map_path, PATH_MAX, "%s.map", path);
		file = target_file_read(root, script->map_path,
					SCRIPT_SIZE_MAX);
	}
	script->map_text = file.text;
	script->is_map_missing = !file.text && errno == ENOENT;
	if (file.text && strlen(file.text) < file.size)
		script->fault = "it has NUL bytes, and must be UTF-8 text";
	else if (file.text)
		script->fault = source_map_parse(&script->map, file.text);
	else if (errno == EFBIG)
		script->fault = "it is over 256 MiB";
	else if (url || !script->is_map_missing)
		script->fault = strerror(errno);
}

bool script_open(struct script *script, int root, const char *path)
{
	const struct target_file file =
		target_file_read(root, path, SCRIPT_SIZE_MAX);

	*script = (struct script){ file.text, .modified = file.modified };
	if (!file.text)
		return false;
	read_map(script, root, path, cut_map_url(file.text, file.size));
	if (script->map_text && !script->fault && !index_lines(script))
		script->fault = strerror(ENOMEM);
	return script->map_text && !script->fault;
}

void script_close(struct script *script)
{
	source_map_free(&script->map);
	free(script->map_text);
	free(script->line_starts.list);
	free(script->text);
}

/*
 * Whether a line's first segment can stand for all of it. That is so unless the
 * code is minified, and a minifier neither indents nor ends a line with "{".
 */
static bool is_plain_line(const struct script *script,
			  const struct segment *first,
			  const struct segment *last)
{
	if (first->source == last->source &&
	    first->source_line == last->source_line)
		return true;
	if (first->line - 1 >= script->line_starts.count)
		return false;

	const char *text =
		script->text + script->line_starts.list[first->line - 1];
	const size_t length = strcspn(text, "\r\n");

	return isblank((uint8_t)*text) ||
	       (length > 1 && starts_with(text + length - 2, " {"));
}

const struct segment *script_find(const struct script *script, uint32_t line,
				  uint32_t column)
{
	const struct source_map *map = &script->map;
	const size_t before = source_map_count_to(map, line, 0);
	const size_t count = source_map_count_to(map, line, column);
	const size_t through = source_map_count_to(map, line, UINT32_MAX);
	const struct segment *list = map->segments.list, *found = NULL;

	if (before == through) {
		/* tsc maps nothing on a line that it adds, as for __awaiter. */
		if (before && list[before - 1].line == line - 1)
			found = &list[before - 1];
	} else if (count > before) {
		found = &list[count - 1];
	} else if (is_plain_line(script, &list[before], &list[through - 1])) {
		found = &list[before];
	}
	return found && found->source ? found : NULL;
}

static bool starts_with_identifier(const struct script *script,
				   const struct segment *segment,
				   const char *identifier)
{
	if (segment->line - 1 >= script->line_starts.count)
		return false;

	const size_t start = script->line_starts.list[segment->line - 1];

	if (segment->column - 1 >= script->length - start)
		return false;

	const char *text = script->text + start + segment->column - 1;

	return starts_with(text, identifier) &&
	       !is_identifier_part(text[strlen(identifier)]);
}

/*
 * V8 places a function at its parameters, where the map has no name or that of
 * a parameter. The function's own name is the nearest such identifier before.
 */
const char *script_find_name(const struct script *script, uint32_t line,
			     uint32_t column, const char *identifier)
{
	const struct source_map *map = &script->map;
	size_t at = column ? source_map_count_to(map, line, column - 1) : 0;

	for (int i = 0; *identifier && at-- && i < NAME_DISTANCE_MAX; i++) {
		const struct segment *segment = &map->segments.list[at];

		if (starts_with_identifier(script, segment, identifier))
			return segment->name
				       ? map->names.list[segment->name - 1]
				       : NULL;
	}
	return NULL;
}
