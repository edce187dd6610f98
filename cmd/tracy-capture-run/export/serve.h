/* Serving a recording on loopback, to whichever of Tracy's tools connects. */
#ifndef TRACY_SERVE_H
#define TRACY_SERVE_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "lib/base/outfile.h"
#include "lib/proc/supervisor.h"

/* Until one of the right release has come and been served. */
int serve_to_viewer(struct supervisor *sv, struct recording *recording,
		    uint16_t port, double connect_timeout, double idle_timeout);

/* Start a tracy-capture for it, and commit what that saves as run->trace. */
int serve_to_capture_tool(struct supervisor *sv, struct recording *recording,
			  const char *tool, struct outfile *trace,
			  double idle_timeout);

#endif
