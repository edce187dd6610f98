/*
 * The built-in backend, which saves a .tracyrec for each client that it finds.
 */
#ifndef TRACY_RECORDER_H
#define TRACY_RECORDER_H

#include "cmd/tracy-capture-run/record/target.h"
#include "cmd/tracy-capture-run/record/trace-files.h"

/* Both are in seconds. */
struct recorder_options {
	double exit_timeout; /* --capture-exit-timeout */
	double timeout;	     /* how long to stay attached; 0 for no limit */
};

/*
 * Start the target's command, unless there is none or it is already running,
 * and record. Sets *cancelled if the user repeated a stop request.
 */
int recorder_record(struct supervisor *sv, struct target *target,
		    struct trace_files *traces,
		    const struct recorder_options *options, bool *cancelled);

#endif
