/* One run of gil-trace. main.c fills this in and hands it to a backend. */
#ifndef GIL_RUN_H
#define GIL_RUN_H

#include "lib/base/strvec.h"
#include "lib/format/json.h"
#include "lib/proc/supervisor.h"

struct gil_settings {
	const char *pids, *backend, *method, *output, *json;
	double duration; /* 0 or less: until stopped */
	bool no_timeline, no_names, quiet;
};

struct gil_run {
	struct gil_settings settings;
	struct supervisor sv;
	struct json json;
	struct pids targets;	    /* empty for all, or for a command */
	const char *const *command; /* or NULL */

	/* The backend's to fill in. */
	struct strvec files;
	const char *stopped_by;
	double wall_s;
};

/* Start the JSON with the keys that every backend has. */
void run_begin_json(struct gil_run *run, const char *backend);

/* Each returns an outcome, and has finished the JSON if it got anywhere. */
int builtin_trace(struct gil_run *run);

enum {
	SYSTRACE_HAS_NO_INSTANCES = 256, /* nothing has been done, or said */
};

int systrace_trace(struct gil_run *run);

#endif
