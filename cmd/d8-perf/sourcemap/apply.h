/*
 * Applies source maps to a finished analysis, whichever backend or format its
 * samples came from.
 */
#ifndef D8_SOURCEMAP_APPLY_H
#define D8_SOURCEMAP_APPLY_H

#include "cmd/d8-perf/read/analysis.h"

#define MAPS_EXTENSION ".maps"

enum map_use {
	MAPS_IGNORE,
	MAPS_READ, /* from the recording's .maps file, or else from the scripts
		    */
	MAPS_SAVE, /* from the scripts, into a new .maps file */
};

/*
 * Every analysis has to pass through here before it is summed, because this
 * also merges the frames that differ only in their columns. A map that cannot
 * be used is only a warning.
 */
int source_maps_apply(struct analysis *analysis, enum map_use use);

#endif
