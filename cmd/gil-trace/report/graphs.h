/* The call paths as folded stacks, and as a page of flame graphs. */
#ifndef GIL_GRAPHS_H
#define GIL_GRAPHS_H

#include "cmd/gil-trace/analyse/stats.h"
#include "lib/profile/diff.h"

/* The holders' stacks, with lines, weighted by microseconds. */
int graphs_write_folded(FILE *out, const struct paths *paths);

/*
 * This adds sources, and the functions of the diff if that is not NULL, to the
 * stack table. A source that has changed since the date is left out.
 */
int graphs_write_page(FILE *out, struct gil_stats *stats,
		      const struct diff *diff, int64_t date);

#endif
