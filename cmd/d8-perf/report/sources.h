/* Reads the sampled JavaScript files, so that the HTML report can quote their
 * source lines. */
#ifndef D8_SOURCES_H
#define D8_SOURCES_H

#include "cmd/d8-perf/read/analysis.h"
#include "lib/profile/totals.h"

/*
 * Give the profile the text of each sampled file: the one that came with its
 * source map, or else the one that can be read here. A file that was modified
 * after the recording began may no longer match its line numbers, and is left
 * out. Returns the number of those.
 */
size_t sources_add(struct analysis *analysis, const struct totals *totals);

#endif
