/*
 * The source lines that weigh most in a measure. A line of the user's own code
 * is charged with the library code and the C functions that it called.
 * Where a stack has no such line, a line of an installed package is charged.
 */
#ifndef GIL_CULPRITS_H
#define GIL_CULPRITS_H

#include "cmd/gil-trace/analyse/paths.h"
#include "lib/format/json.h"

/* Print the opening of the report. Prints nothing if no stack was seen. */
int culprits_print(FILE *out, const struct paths *paths);

/* Add "blocking_lines", "holding_lines" and "waiting_lines". */
int culprits_write_json(struct json *json, const struct paths *paths);

/* The frame of one rank's heaviest line, or 0. */
uint32_t culprits_find_line(const struct paths *paths, enum measure measure,
			    uint32_t rank);

/* An object with a frame's function, file and line; or null for frame 0. */
void culprits_write_frame(struct json *json, const char *key,
			  const struct paths *paths, uint32_t frame);

struct frame_text culprits_describe(const struct paths *paths, uint32_t frame);

#endif
