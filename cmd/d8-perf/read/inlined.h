/*
 * Finds the script that inlined code came from. V8's line tables
 * give such code its own line and column, but the script of the function that
 * it was inlined into. The tables of baseline code have no inlining, and list
 * every position of their function, so they tell which script has such a
 * position.
 */
#ifndef D8_INLINED_H
#define D8_INLINED_H

#include "cmd/d8-perf/v8/line-table.h"

/* A zeroed struct is empty. */
struct known_positions {
	struct hash
		files; /* by line and column; SEVERAL_FILES if they differ */
	struct hash exact; /* a hash of file, line and column */
};

/* Learn from a table of baseline code. Returns false if memory runs out. */
bool inlined_learn(struct known_positions *known, const line_table *table);

/* Correct the files in a table of optimised code. */
void inlined_correct(const struct known_positions *known, line_table *table);

void inlined_free(struct known_positions *known);

#endif
