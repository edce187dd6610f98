/*
 * The built-in tracer. It follows processes and sends what their GILs do to the
 * analysis. It never stops or signals a process. Add the first targets with
 * setup.h, and then call tracer_tick() until the trace is over.
 */
#ifndef GIL_TRACER_H
#define GIL_TRACER_H

#include "cmd/gil-trace/record/overhead.h"
#include "cmd/gil-trace/record/scan.h"

struct tracer {
	struct targets targets;
	struct probes probes;
	struct proc_scan scan;
	struct overhead overhead;
	bool want_functions;
};

/* Close the tracer after a failed open too. Closing twice does nothing. */
bool tracer_open(struct tracer *tracer, enum method method, bool want_functions,
		 struct gil_stats *stats, struct problem *problem);
void tracer_close(struct tracer *tracer);

/* Returns the time at which to call it again. */
int64_t tracer_tick(struct tracer *tracer);

/* Whether no target is left that is worth waiting for. */
bool tracer_is_idle(const struct tracer *tracer);

/* Send the last events, and end every target. */
void tracer_finish(struct tracer *tracer);

#endif
