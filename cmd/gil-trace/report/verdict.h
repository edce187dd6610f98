/* Decides whether the GIL is a process's bottleneck, for the text report and
 * the JSON report. */
#ifndef GIL_VERDICT_H
#define GIL_VERDICT_H

#include "cmd/gil-trace/analyse/stats.h"

/* The input of both reports. The statistics must have been sorted. */
struct findings {
	const struct gil_stats *stats;
	const char *method;
	int64_t untraced;      /* Pythons that could not be traced */
	int64_t event_cost;    /* in nanoseconds; 0 if unknown */
	struct rank only_rank; /* if known, the text leaves out other ranks */
};

/* Whether the GIL is the bottleneck of a process. */
enum gil_verdict {
	VERDICT_UNKNOWN, /* there are no figures */
	VERDICT_GIL_OFF,
	VERDICT_UNSURE, /* there are samples, but they cannot decide it */
	VERDICT_NO,
	VERDICT_PARTLY,
	VERDICT_YES,
};

enum gil_verdict gil_verdict(const struct process_stats *process);

/* A time as a fraction of the time for which the process was traced. */
double share_of_trace(const struct process_stats *process, int64_t time);

/* The switches between threads, summed over the GILs of a process. */
int64_t count_switches(const struct process_stats *process);

#endif
