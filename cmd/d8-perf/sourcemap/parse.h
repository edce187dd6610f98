/* A source map of version 3 (ECMA-426), plain or made of sections. */
#ifndef D8_SOURCEMAP_PARSE_H
#define D8_SOURCEMAP_PARSE_H

#include "lib/base/array.h"

enum {
	SEGMENTS_MAX = 1 << 24,
};

/*
 * The generated code from one place to the next segment's, and where it came
 * from. Unlike in the file, everything counts from 1, and 0 stands for none.
 */
struct segment {
	uint32_t line, column;
	uint32_t source, source_line, source_column, name;
};

/* Each string is "" if the map lacks it. */
struct map_source {
	const char *root, *url, *content;
};

typedef ARRAY(const char *) string_list;

struct source_map {
	ARRAY(struct segment) segments; /* sorted by line and column */
	ARRAY(struct map_source) sources;
	string_list names;
};

/*
 * Parse text that ends in a NUL into a zeroed map, whose strings then point
 * into the overwritten text. Returns NULL, or what is wrong with the text. Call
 * source_map_free() either way.
 */
const char *source_map_parse(struct source_map *map, char *text);
void source_map_free(struct source_map *map);

/* The number of segments that start at or before this place. */
size_t source_map_count_to(const struct source_map *map, uint32_t line,
			   uint32_t column);

/* Decode base64 in place, up to the first other character, and add a NUL. */
void base64_decode(char *text);

#endif
