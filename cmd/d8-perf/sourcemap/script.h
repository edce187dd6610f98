/* A generated script together with its source map, and look-ups in the two. */
#ifndef D8_SOURCEMAP_SCRIPT_H
#define D8_SOURCEMAP_SCRIPT_H

#include <limits.h>

#include "cmd/d8-perf/sourcemap/parse.h"

enum {
	SCRIPT_SIZE_MAX = 256 << 20, /* of a script, and of its map */
};

struct script {
	char *text; /* with one byte for each of V8's columns */
	ARRAY(uint32_t) line_starts;
	size_t length;
	int64_t modified;	 /* in ns since 1970 */
	char map_path[PATH_MAX]; /* the script's own path for an inline map */
	char *map_text;
	struct source_map map;
	const char *fault; /* why its map cannot be used */
	bool is_map_missing;
};

/*
 * Read a script below a root (see struct analysis), and its map. Returns false
 * if there is no map to use; unless the script has none, fault says why. Call
 * script_close() either way.
 */
bool script_open(struct script *script, int root, const char *path);
void script_close(struct script *script);

/*
 * The segment that tells where the code at a place came from, or NULL. With a
 * column of 0, a line of minified code has none.
 */
const struct segment *script_find(const struct script *script, uint32_t line,
				  uint32_t column);

/*
 * The original of an identifier that names the function at a place, or NULL if
 * the map does not rename it.
 */
const char *script_find_name(const struct script *script, uint32_t line,
			     uint32_t column, const char *identifier);

/* The path of a source, or its URL if it has one such as "webpack://...". */
void script_source_path(const struct script *script,
			const struct map_source *source, char path[PATH_MAX]);

/* Whether an ASCII character may be part of an identifier. */
bool is_identifier_part(char c);

#endif
