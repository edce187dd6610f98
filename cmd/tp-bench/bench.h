/* What the parts of tp-bench share. main.c owns it. */
#ifndef TP_BENCH_H
#define TP_BENCH_H

#include <limits.h>
#include <stdio.h>

#include "lib/supervisor.h"

#define SHELL_NAME "trace_processor_shell"

struct bench_settings {
	const char *out, *result, *prefix, *json;
	int64_t heap_interval;
	double timeout;
	bool ftrace_raw, kill_existing, verbose, no_heap, quiet;
};

struct bench {
	struct bench_settings settings;
	struct supervisor sv;
	FILE *report;
	char out[PATH_MAX], shell[PATH_MAX], trace[PATH_MAX];
	bool trace_refused; /* so there is no point in another run */
};

/* Wait for a child, unless a stop is requested first. */
int bench_wait(struct bench *bench, struct child *child);

#endif
