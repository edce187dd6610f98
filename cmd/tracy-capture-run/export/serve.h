/* Serving a recording on loopback, to whichever of Tracy's tools connects. */
#ifndef TRACY_SERVE_H
#define TRACY_SERVE_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "cmd/tracy-capture-run/record/trace-files.h"

/* Until one of the right release has come and been served. */
int viewer_serve(struct tracy_run *run, struct recording *recording);

/* Start a tracy-capture for it, and commit what that saves as run->trace. */
int viewer_convert(struct tracy_run *run, struct recording *recording);

#endif
