/* Warns when the probes slow a Python down much, and names a cheaper method. */
#ifndef GIL_OVERHEAD_H
#define GIL_OVERHEAD_H

#include "cmd/gil-trace/record/target.h"

/* Start with a zeroed one. */
struct overhead {
	int64_t since;	    /* the start of the period that is being counted */
	int64_t event_cost; /* in nanoseconds; 0 if unknown */
	bool calibrated, warned;
};

/* Call this at every tick. It judges each second by itself. */
void overhead_watch(struct overhead *overhead, struct targets *targets,
		    struct probes *probes);

/* When every target has ended: set event_cost, and judge the whole run. */
void overhead_finish(struct overhead *overhead, const struct targets *targets,
		     struct probes *probes);

#endif
