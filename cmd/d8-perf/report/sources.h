/* Reads the sampled JavaScript files, so that the HTML report can quote their
 * source lines. */
#ifndef D8_SOURCES_H
#define D8_SOURCES_H

#include "lib/profile/totals.h"

/*
 * Give the profile the text of each sampled script that can be read here. A
 * file that was modified after the date, in ns since 1970, may no longer match
 * its line numbers, and is left out. Returns the number of those.
 */
size_t sources_add(struct profile *profile, const struct totals *totals,
		   int64_t date);

#endif
