/* Decodes the line table of a code object, which has had three encodings. */
#ifndef GIL_LINES_H
#define GIL_LINES_H

#include "lib/base/base.h"

struct line_table {
	int minor; /* of version 3 */
	int32_t first_line;
	const uint8_t *bytes;
	size_t size;
};

/*
 * The line of the instruction at this offset, which counts two-byte code units
 * and is negative before the first one. Returns 0 if the table ends before it.
 */
uint32_t lines_find(const struct line_table *table, int64_t offset);

#endif
