/*
 * One run of tracy-capture-run. session.c fills this in; a backend starts the
 * workload, records it, and commits a trace for each client.
 */
#ifndef TRACY_TRACE_FILES_H
#define TRACY_TRACE_FILES_H

#include "cmd/tracy-capture-run/record/programs.h"
#include "lib/base/strvec.h"
#include "lib/format/json.h"
#include "lib/proc/supervisor.h"

struct tracy_settings {
	const char *output_dir, *name, *address, *capture_tool, *backend, *json;
	int64_t port;
	double exit_timeout, timeout;
	bool attach, quiet;

	/* For a recording that is there already. */
	const char *report, *convert, *to, *replay;
};

struct tracy_run {
	struct tracy_settings settings;
	struct supervisor sv;
	struct json json;
	struct command command; /* ready for child_start() */
	struct child workload;
	struct programs programs; /* that the workload runs */
	uint16_t port;
	char folder[PATH_MAX];
	struct stamp stamp;
	struct outfile trace; /* that is being written */
	struct strvec traces; /* the paths of those that are saved */
	bool may_be_partial; /* a recording is worth reading for its warnings */
	bool in_a_hurry;     /* the user has asked twice to stop */
};

/* It is named after --name, else the command, else the client's program. */
int run_create_trace(struct tracy_run *run, const char *program,
		     const char *extension);
int run_commit_trace(struct tracy_run *run);

/* What either backend may have to say. */
int run_fail_unconnected(const struct tracy_run *run);
int run_fail_address(const struct tracy_run *run);

#endif
