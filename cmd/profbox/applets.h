/*
 * The applet table, and what each applet exports for it. An entry point gets
 * the applet's own argv, and returns an outcome (lib/proc/outcome.h).
 */
#ifndef APPLETS_H
#define APPLETS_H

#include "lib/base/options.h"
#include "lib/proc/need.h"

struct applet {
	const struct usage *usage;
	int (*main)(const char **argv);
	const struct need *needs;
};

/* A row with no usage ends the table. */
extern const struct applet applets[];

extern const struct usage d8_perf_usage, gil_trace_usage, tp_bench_usage,
	tracy_capture_run_usage, utrace_gather_usage;

extern const struct need d8_perf_needs[], gil_trace_needs[], tp_bench_needs[],
	tracy_capture_run_needs[], utrace_gather_needs[];

int d8_perf_main(const char **argv);
int gil_trace_main(const char **argv);
int tp_bench_main(const char **argv);
int tracy_capture_run_main(const char **argv);
int utrace_gather_main(const char **argv);

#endif
