/* The backend that drives Tracy's own tracy-capture. */
#ifndef TRACY_CAPTURE_H
#define TRACY_CAPTURE_H

#include "cmd/tracy-capture-run/record/target.h"
#include "cmd/tracy-capture-run/record/trace-files.h"

struct capture_options {
	const char *tool;    /* the path of tracy-capture */
	double exit_timeout; /* --capture-exit-timeout */
	bool may_fall_back;  /* a version mismatch is not an error */
};

enum capture_outcome {
	CAPTURE_FINISHED, /* a trace is saved, or an error was printed */
	/* The client and tracy-capture are of different releases. The client
	 * still waits, so the built-in recorder can take over. */
	CAPTURE_FALL_BACK,
};

/* Start the tool, then the command, and save one .tracy. */
enum capture_outcome capture_record(struct supervisor *sv,
				    struct target *target,
				    struct trace_files *traces,
				    const struct capture_options *options);

#endif
