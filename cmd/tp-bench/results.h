/*
 * Sums up the runs of a trace, and compares the two builds. Nothing here starts
 * a process or prints.
 */
#ifndef TP_RESULTS_H
#define TP_RESULTS_H

#include "cmd/tp-bench/measurements.h"
#include "cmd/tp-bench/stats.h"
#include "lib/format/figure.h"

#define CONFIDENCE 0.95

enum metric {
	METRIC_LOAD,
	METRIC_WALL,
	METRIC_THROUGHPUT,
	METRIC_CPU,
	METRIC_ANONYMOUS,
	METRIC_PEAK,
	METRICS,
};

extern const struct metric_name {
	char key[24], title[16];
} metric_names[METRICS];

/* One metric over a series of runs. A value that is not known is NaN. */
struct summary {
	size_t count, outliers;
	double median, deviation, min, max;
	struct interval mean;
};

struct summary summarise(const struct trace_runs *trace, enum run_kind kind,
			 enum build_role build, enum metric metric);

/*
 * Whether a run of this kind was too short for the shell's load time, which has
 * two decimals, to be useful. The wall-clock time is then used in its place.
 */
bool is_load_time_coarse(const struct trace_runs *trace, enum run_kind kind);

/* The median time of the sort-only runs divided by that of the regular runs. */
double sorting_share(const struct trace_runs *trace, enum build_role build);

/* Whether the sort-only runs cost about as much as the regular runs. */
bool sort_only_looks_ignored(const struct trace_runs *trace,
			     enum build_role build);

struct comparison {
	struct interval ratio; /* the mean of --out over that of --baseline */
	enum change_verdict verdict;
};

/*
 * The confidence level of each ratio's interval. Bonferroni's correction raises
 * it, so that all the intervals of one report together hold at CONFIDENCE.
 */
double ratio_confidence(size_t trace_count);

struct comparison compare_builds(const struct trace_runs *trace,
				 enum run_kind kind, enum metric metric,
				 size_t trace_count);

#endif
