/* tp-bench's options. main.c fills them in, and nothing changes them later. */
#ifndef TP_SETTINGS_H
#define TP_SETTINGS_H

#include "lib/base/base.h"

enum {
	RUNS_MAX = 1000,
};

struct bench_settings {
	const char *out, *baseline, *result, *prefix, *json, *csv, *markdown;
	int64_t heap_interval, runs, warmup;
	double timeout;
	double fail_over; /* in percent; negative without --fail-over */
	bool ftrace_raw, kill_existing, verbose, no_heap, quiet;
};

#endif
