/*
 * One run of gil-trace. main.c chooses the targets and decides when to stop;
 * a backend turns tracing on and off, and names the files that it made.
 */
#ifndef GIL_RUN_H
#define GIL_RUN_H

#include "lib/supervisor.h"
#include "lib/words.h"

struct gil_settings {
	const char *pids, *backend, *json;
	double duration; /* 0 or less: until stopped */
	bool quiet;
};

struct gil_run {
	struct gil_settings settings;
	struct supervisor sv;
	struct pids targets; /* empty for all */
	struct words files;
};

#endif
