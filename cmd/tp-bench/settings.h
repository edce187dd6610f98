/* tp-bench's options. main.c fills them in, and nothing changes them later. */
#ifndef TP_SETTINGS_H
#define TP_SETTINGS_H

#include "lib/format/verdict.h"

enum {
	RUNS_MAX = 1000,
};

struct bench_settings {
	const char *out, *baseline, *result, *prefix, *json, *csv;
	int64_t heap_interval, runs, warmup;
	double timeout;
	struct verdict_settings verdict;
	bool ftrace_raw, kill_existing, verbose, no_heap, quiet;
};

#endif
