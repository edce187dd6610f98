/* Reads stored runs, in any format that d8-perf knows, into an analysis. */
#ifndef D8_LOAD_H
#define D8_LOAD_H

#include "cmd/d8-perf/read/analysis.h"
#include "lib/proc/task.h"

/* Add each file as a run. The list of paths ends with NULL. */
int load_runs(struct analysis *analysis, const char *const *paths,
	      bool split_tiers, struct task *task);

#endif
