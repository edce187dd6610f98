/*
 * Samples a target's GILs by reading its memory, which does not slow it down.
 * With uprobes or breakpoints, this adds the name of the holder's function, and
 * finds a holder that never drops the GIL. For the sample method it is the only
 * source of holds.
 */
#ifndef GIL_POLL_H
#define GIL_POLL_H

#include "cmd/gil-trace/record/target.h"

void poll_target(struct targets *targets, struct probes *probes,
		 struct target *target, bool want_functions);

#endif
