/*
 * A jitdump's line table for one piece of code: which source line each of its
 * instructions came from. Most code is never sampled, so a table is read only
 * when it is first needed.
 */
#ifndef D8_LINE_TABLE_H
#define D8_LINE_TABLE_H

#include "lib/base/array.h"

enum {
	LINE_TABLE_SIZE_MAX = 64 << 20, /* bytes; a larger table is not used */
};

/* Where a table's record lies in its jitdump. The size is 0 if there is none.
 */
struct line_table_place {
	int64_t offset;
	uint32_t size;
};

struct line_start {
	uint32_t offset; /* in the code */
	uint32_t line;	 /* 0 for code that was inlined from another file */
};

typedef ARRAY(struct line_start) line_table;

/*
 * Read a table into an empty one, which the caller frees. V8's name for the
 * code, "JS:*f /a.js:1:2", says which file the code is in. A damaged table is
 * read as far as it goes. Returns false only for lack of memory.
 */
bool line_table_read(line_table *table, int fd, struct line_table_place place,
		     const char *code_name);

/* The line of the instruction at an offset in the code, or 0. */
uint32_t line_table_find(const line_table *table, uint64_t offset);

#endif
