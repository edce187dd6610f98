#include "cmd/d8-perf/sourcemap/parse.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/base/text.h"
#include "lib/format/json-reader.h"

/* A segment is one, four or all five of these numbers. */
enum field {
	COLUMN,
	SOURCE,
	SOURCE_LINE,
	SOURCE_COLUMN,
	NAME,
	FIELDS,
};

enum {
	VLQ_BITS = 5,
	VLQ_CONTINUES = 1 << VLQ_BITS,
	VLQ_DIGITS_MAX = 7,
};

struct parser {
	struct json_reader json;
	struct source_map *map;
};

/* One map object. Its sources and names follow those of earlier sections. */
struct section {
	size_t first_source, first_name;
	const char *root, *mappings;
	string_list urls, contents;
};

/* Returns -1 for a character that is no digit of base64. */
static int base64_value(char digit)
{
	return digit >= 'A' && digit <= 'Z'   ? digit - 'A'
	       : digit >= 'a' && digit <= 'z' ? digit - 'a' + 26
	       : digit >= '0' && digit <= '9' ? digit - '0' + 52
	       : digit == '+'		      ? 62
	       : digit == '/'		      ? 63
					      : -1;
}

void base64_decode(char *text)
{
	char *out = text;
	uint32_t bits = 0;
	int count = 0;

	for (int value; (value = base64_value(*text)) >= 0; text++) {
		bits = bits << 6 | (uint32_t)value;
		count += 6;
		if (count >= 8) {
			count -= 8;
			*out++ = (char)(bits >> count);
		}
	}
	*out = '\0';
}

static void check_memory(struct parser *p, bool ok)
{
	if (!ok)
		json_read_fail(&p->json, "it is too large for the memory");
}

/* Each number is the change since that field's last, with its sign in bit 0. */
static bool add_vlq(const char **text, int64_t *field)
{
	int64_t bits = 0;

	for (int i = 0; i < VLQ_DIGITS_MAX; i++) {
		const int digit = base64_value(**text);

		if (digit < 0)
			break;
		++*text;
		bits |= (int64_t)(digit % VLQ_CONTINUES) << i * VLQ_BITS;
		if (digit < VLQ_CONTINUES) {
			*field += bits % 2 ? -(bits / 2) : bits / 2;
			return *field >= 0 && *field < INT32_MAX;
		}
	}
	return false;
}

static void add_segment(struct parser *p, const struct section *section,
			uint32_t line, const int64_t fields[FIELDS], int count)
{
	struct source_map *map = p->map;
	struct segment segment = { line, (uint32_t)fields[COLUMN] + 1 };

	if (count > SOURCE) {
		segment.source = (uint32_t)section->first_source +
				 (uint32_t)fields[SOURCE] + 1;
		segment.source_line = (uint32_t)fields[SOURCE_LINE] + 1;
		segment.source_column = (uint32_t)fields[SOURCE_COLUMN] + 1;
	}
	if (count > NAME)
		segment.name = (uint32_t)section->first_name +
			       (uint32_t)fields[NAME] + 1;
	if (segment.source > map->sources.count ||
	    segment.name > map->names.count)
		json_read_fail(
			&p->json,
			"its \"mappings\" use a source or a name that it does not list");
	else if (map->segments.count == SEGMENTS_MAX)
		json_read_fail(&p->json, "it has over 16,777,216 segments");
	else
		check_memory(p, array_push(&map->segments, segment));
}

static void read_mappings(struct parser *p, const struct section *section)
{
	int64_t fields[FIELDS] = { 0 };
	uint32_t line = 1;

	for (const char *at = section->mappings; *at && !p->json.fault;) {
		int count = 0;
		bool ok = true;

		while (ok && *at && *at != ',' && *at != ';')
			ok = count < FIELDS && add_vlq(&at, &fields[count++]);
		if (!ok || (count > SOURCE && count < NAME))
			json_read_fail(&p->json,
				       "its \"mappings\" are damaged");
		else if (count)
			add_segment(p, section, line, fields, count);
		if (*at == ';') {
			line++;
			fields[COLUMN] = 0;
		}
		at += *at != '\0';
	}
}

static const char *read_string_or_null(struct json_reader *json)
{
	return json_read_null(json) ? "" : json_read_string(json);
}

static void read_strings(struct parser *p, string_list *list)
{
	if (json_read_null(&p->json))
		return;
	json_read_open(&p->json, '[');
	while (json_read_element(&p->json))
		check_memory(p,
			     array_push(list, read_string_or_null(&p->json)));
}

static void add_sources(struct parser *p, const struct section *section)
{
	for (size_t i = 0; i < section->urls.count; i++) {
		const struct map_source source = {
			section->root, section->urls.list[i],
			i < section->contents.count ? section->contents.list[i]
						    : ""
		};

		check_memory(p, array_push(&p->map->sources, source));
	}
}

/* Returns the lines and columns that come before a section. */
static struct segment read_offset(struct json_reader *json)
{
	struct segment offset = { 0 };
	const char *key;

	json_read_open(json, '{');
	while (json_read_member(json, &key))
		*(strcmp(key, "line") ? &offset.column : &offset.line) =
			(uint32_t)json_read_integer(json, 0, INT32_MAX);
	return offset;
}

static void read_map(struct parser *p, bool may_have_sections);

/* NOLINTNEXTLINE(misc-no-recursion): a section has no sections of its own. */
static void read_section(struct parser *p)
{
	const size_t first = p->map->segments.count;
	struct segment offset = { 0 };
	const char *key;

	json_read_open(&p->json, '{');
	while (json_read_member(&p->json, &key))
		if (!strcmp(key, "offset"))
			offset = read_offset(&p->json);
		else if (!strcmp(key, "map"))
			read_map(p, false);
		else
			json_read_skip(&p->json);
	for (size_t i = first; i < p->map->segments.count; i++) {
		struct segment *segment = &p->map->segments.list[i];

		if (segment->line == 1)
			segment->column += offset.column;
		segment->line += offset.line;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): a section has no sections of its own. */
static void read_map(struct parser *p, bool may_have_sections)
{
	struct json_reader *json = &p->json;
	struct section section = { p->map->sources.count, p->map->names.count,
				   "" };
	const char *key;

	json_read_open(json, '{');
	while (json_read_member(json, &key)) {
		if (!strcmp(key, "version")) {
			if (json_read_number(json) != 3)
				json_read_fail(json, "its version is not 3");
		} else if (!strcmp(key, "sourceRoot")) {
			section.root = read_string_or_null(json);
		} else if (!strcmp(key, "sources")) {
			read_strings(p, &section.urls);
		} else if (!strcmp(key, "sourcesContent")) {
			read_strings(p, &section.contents);
		} else if (!strcmp(key, "names")) {
			read_strings(p, &p->map->names);
		} else if (!strcmp(key, "mappings")) {
			section.mappings = json_read_string(json);
		} else if (!strcmp(key, "sections") && may_have_sections) {
			section.mappings = "";
			json_read_open(json, '[');
			while (json_read_element(json))
				read_section(p);
		} else {
			json_read_skip(json);
		}
	}
	add_sources(p, &section);
	if (section.mappings)
		read_mappings(p, &section);
	else
		json_read_fail(json, "it has no \"mappings\"");
	free(section.urls.list);
	free(section.contents.list);
}

static int by_place(const void *first, const void *second)
{
	const struct segment *a = first, *b = second;

	return ORDER(key_of_pair(a->line, a->column),
		     key_of_pair(b->line, b->column));
}

const char *source_map_parse(struct source_map *map, char *text)
{
	/* A server may put this line first, so that the map is no valid script.
	 */
	const size_t guard =
		starts_with(text, ")]}'") ? strcspn(text, "\n") : 0;
	struct parser p = { json_reader_open(text + guard), map };
	bool is_sorted = true;

	read_map(&p, true);
	if (!json_read_end(&p.json))
		return p.json.fault;
	for (size_t i = 1; i < map->segments.count && is_sorted; i++)
		is_sorted = by_place(&map->segments.list[i - 1],
				     &map->segments.list[i]) <= 0;
	if (!is_sorted)
		array_sort(&map->segments, by_place);
	return NULL;
}

void source_map_free(struct source_map *map)
{
	free(map->segments.list);
	free(map->sources.list);
	free(map->names.list);
}

size_t source_map_count_to(const struct source_map *map, uint32_t line,
			   uint32_t column)
{
	const struct segment place = { line, column };
	size_t low = 0, high = map->segments.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (by_place(&map->segments.list[middle], &place) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
