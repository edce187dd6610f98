/* What the parts of tp-bench share. main.c owns it. */
#ifndef TP_BENCH_H
#define TP_BENCH_H

#include <limits.h>
#include <stdio.h>

#include "cmd/tp-bench/failure.h"
#include "cmd/tp-bench/load-line.h"
#include "cmd/tp-bench/rss-plot.h"
#include "lib/array.h"
#include "lib/supervisor.h"

#define SHELL_NAME "trace_processor_shell"

struct bench_settings {
	const char *out, *baseline, *result, *prefix, *json, *csv, *markdown;
	int64_t heap_interval, runs, warmup;
	double timeout, fail_over; /* a percentage, or below 0 */
	bool ftrace_raw, kill_existing, verbose, no_heap, quiet;
};

enum build_role {
	BUILD_OUT,
	BUILD_BASELINE,
	BUILDS,
};

struct build {
	char folder[PATH_MAX], shell[PATH_MAX];
	char version[128]; /* empty if it did not say */
	bool is_probed, takes_sort_only_flags;
};

enum run_kind {
	RUN_HEAP_MAX,
	RUN_HEAP_REST,
	RUN_REGULAR,
	RUN_SORT_ONLY,
	RUN_KINDS,
};

extern const struct run_name {
	char key[12], heading[32];
} run_names[RUN_KINDS];

struct measurement {
	struct load load;
	double wall_s;		 /* from fork to the line, by our clock */
	double cpu_s;		 /* to the exit */
	int64_t anonymous_bytes; /* at the line; -1 if it could not be read */
	int64_t peak_rss_bytes;
};

/* The runs of one kind by one build. The first that fails is the last. */
struct series {
	ARRAY(struct measurement) runs;
	bool failed;
	struct failure failure;
	struct curve curve; /* of the last */
};

struct trial {
	char trace[PATH_MAX];
	int64_t bytes;
	bool refused;		   /* so there is no point in another run */
	struct failure unreadable; /* why the trace was not tried at all */
	char profiles[RUN_REGULAR][PATH_MAX]; /* empty if there is to be none */
	bool is_hollow[RUN_REGULAR]; /* the profile has no allocation */
	struct series series[RUN_KINDS][BUILDS];
};

struct bench {
	struct bench_settings settings;
	struct supervisor sv;
	FILE *report;
	struct build builds[BUILDS];
	size_t build_count;
	struct trial *trials;
	size_t trial_count;
	int profile_folder_fd; /* holds the profiles' names reserved, or is 0 */
};

/* Wait for a child, unless a stop is requested first. */
int bench_wait(struct bench *bench, struct child *child);

#endif
