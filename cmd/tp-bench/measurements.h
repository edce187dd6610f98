/*
 * What the runs measured. runs.c fills these structs in; the analysis and the
 * reports only read them.
 */
#ifndef TP_MEASUREMENTS_H
#define TP_MEASUREMENTS_H

#include "cmd/tp-bench/inputs.h"
#include "cmd/tp-bench/load-line.h"
#include "cmd/tp-bench/rss-history.h"
#include "lib/base/array.h"

/* The four ways to load a trace, in the order in which they are run. */
enum run_kind {
	RUN_HEAP_MAX,
	RUN_HEAP_REST,
	RUN_REGULAR,
	RUN_SORT_ONLY,
	RUN_KINDS,
	HEAP_RUN_KINDS = RUN_REGULAR,
};

extern const struct run_name {
	char key[12], heading[32];
} run_names[RUN_KINDS];

/* One successful run of the shell. */
struct measurement {
	struct load load;
	double wall_s; /* from fork to the "Trace loaded" line */
	double cpu_s;  /* user and system time until the shell's exit */
	int64_t anonymous_bytes; /* after the load; -1 if unreadable */
	int64_t peak_rss_bytes;
};

/* The repeats of one kind of run with one build. A failure ends the series. */
struct series {
	ARRAY(struct measurement) runs;
	struct rss_history rss; /* of the last successful run */
	bool failed;
	struct failure failure;
	struct saved_profile {
		char path[PATH_MAX];
		bool lacks_allocations;
	} profile; /* of a successful heap run */
};

/* All the runs of one trace. */
struct trace_runs {
	const struct trace_file *file;
	struct series series[RUN_KINDS][BUILDS];
};

struct shell_version {
	char text[128]; /* empty if the shell did not print a version */
};

/* The runs of every trace. The inputs must outlive this struct. */
struct measurements {
	const struct inputs *inputs;
	struct shell_version versions[BUILDS];
	struct trace_runs *traces; /* one for each trace of the inputs */
	bool has_repeats;	   /* --runs is more than 1 */
	bool was_stopped;	   /* a signal ended the runs early */
};

/* Give each trace of the inputs empty series. */
int measurements_init(struct measurements *all, const struct inputs *inputs);
void measurements_free(struct measurements *all);

bool is_heap_run(enum run_kind kind);

/* Whether the trace could not be read, or any of its runs failed. */
bool trace_failed(const struct trace_runs *trace);

/* Whether more runs are pointless: the trace is unreadable or was rejected. */
bool trace_is_unusable(const struct trace_runs *trace);

#endif
