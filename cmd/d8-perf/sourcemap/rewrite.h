/* Moves the functions and frames of a profile to their original sources. */
#ifndef D8_SOURCEMAP_REWRITE_H
#define D8_SOURCEMAP_REWRITE_H

#include "cmd/d8-perf/sourcemap/origins.h"

/*
 * Rebuild the profile of the origins' analysis. Frames lose their columns, so
 * those on one line merge, whether or not there are any origins.
 */
int rewrite_profile(const struct origins *origins);

/* The identifier that ends a name such as "*a.b" or "get b"; or "". */
const char *last_identifier(const char *name);

#endif
