/* Listen on loopback for one of Tracy's tools, and replay a recording to it. */
#ifndef TRACY_SERVE_H
#define TRACY_SERVE_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "lib/base/outfile.h"
#include "lib/proc/supervisor.h"

/*
 * Serve the first viewer of the recording's release that connects. Timeouts are
 * in seconds; a connect_timeout of 0 means no limit.
 */
int serve_to_viewer(struct supervisor *sv, struct recording *recording,
		    uint16_t port, double connect_timeout, double idle_timeout);

/*
 * Start tracy-capture, serve it, and leave its .tracy as trace->part for the
 * caller to commit.
 */
int serve_to_capture_tool(struct supervisor *sv, struct recording *recording,
			  const char *tool, struct outfile *trace,
			  double idle_timeout);

#endif
