/*
 * One run of tracy-capture-run. main.c fills this in; a backend starts the
 * workload, records it, and commits the trace.
 */
#ifndef TRACY_RUN_H
#define TRACY_RUN_H

#include "lib/outfile.h"
#include "lib/supervisor.h"

struct tracy_settings {
	const char *output_dir, *name, *address, *capture_tool, *backend, *json;
	int64_t port;
	double exit_timeout, timeout;
	bool quiet;
};

struct tracy_run {
	struct tracy_settings settings;
	struct supervisor sv;
	struct command command; /* ready for child_start() */
	struct child workload;
	uint16_t port;
	char stem[PATH_MAX]; /* the trace's path, less its extension */
	struct outfile trace;
	bool saved;
};

#endif
