/* Runs V8's profiler in every thread of a node, through its inspector. */
#ifndef D8_PROFILER_H
#define D8_PROFILER_H

#include <stdio.h>

#include "cmd/d8-perf/attach/inspector.h"

struct profiler_plan {
	uint32_t hertz;
	double timeout; /* in seconds from the first sample; 0 for none */
	FILE *out;	/* an .inspector file, after its first line */
};

/*
 * Sample until the timeout, a stop request or the target's exit. Each piece of
 * a profile is written as it arrives, and counted in *pieces.
 */
int profiler_record(struct inspector *inspector,
		    const struct profiler_plan *plan, size_t *pieces);

#endif
