/*
 * A recording of the engine backend: STEM.ticks, which has the run's times, and
 * a log of each thread in the folder STEM.logs. d8-perf.ticks(5) describes
 * them.
 */
#ifndef D8_TICK_INPUT_H
#define D8_TICK_INPUT_H

#include "cmd/d8-perf/read/analysis.h"
#include "lib/proc/task.h"

#define LOGS_EXTENSION ".logs"
#define TICKS_FORMAT "d8-perf ticks "
#define TICKS_VERSION "1"

/* Add a run. The path is that of STEM.ticks, or of one log of V8's --prof. */
int tick_input_analyse(struct analysis *analysis, const char *path,
		       bool split_tiers, struct task *task);

#endif
