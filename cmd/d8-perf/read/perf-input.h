/* Turns a perf.data, made by either backend, into a run of a profile. */
#ifndef D8_PERF_INPUT_H
#define D8_PERF_INPUT_H

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/read/summary.h"
#include "lib/proc/task.h"

struct perf_input {
	const char *data;   /* the path of perf.data */
	const char *stem;   /* that path without its extensions */
	const char *folder; /* the folder that holds perf.data */
	const struct perf_summary *summary;
	bool split_tiers;
	/* Recorded here just now: write STEM.symbols instead of reading it. */
	bool is_fresh;
};

/* Add the recording as the analysis's next run. The task may be NULL. */
int perf_input_analyse(struct analysis *analysis,
		       const struct perf_input *input, struct task *task);

/* Add a recording's counts, which are known even if it is never analysed. */
void perf_input_count(struct sample_counts *counts,
		      const struct perf_summary *summary);

#endif
