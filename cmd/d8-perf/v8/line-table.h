/*
 * A jitdump's line table for one piece of code: which source line each of its
 * instructions came from. Most code is never sampled, so a table is read only
 * when it is first needed.
 */
#ifndef D8_LINE_TABLE_H
#define D8_LINE_TABLE_H

#include "lib/profile/profile.h"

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
	uint32_t file; /* a string of the profile; inlined code may have any */
	uint32_t line, column;
};

typedef ARRAY(struct line_start) line_table;

/* The scripts that a table may name, as script_of_code() lists them. */
struct table_scripts {
	const struct names *all;
	uint32_t own; /* that of the code which the table describes */
};

/*
 * Read a table into an empty one, which the caller frees. A damaged table is
 * read as far as it goes. Lack of memory is remembered in the profile.
 */
void line_table_read(line_table *table, int fd, struct line_table_place place,
		     struct profile *profile, struct table_scripts scripts);

/* The entry that covers an offset in the code, or NULL. */
const struct line_start *line_table_find(const line_table *table,
					 uint64_t offset);

#endif
