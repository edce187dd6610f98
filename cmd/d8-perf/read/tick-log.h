/* A tick log, which V8 writes for each of its threads under --prof. */
#ifndef D8_TICK_LOG_H
#define D8_TICK_LOG_H

#include "cmd/d8-perf/read/analysis.h"
#include "lib/proc/task.h"

#define TICK_LOG_START "v8-version,"

struct tick_log {
	const char *path;
	uint32_t thread; /* in the profile */
	int64_t start;	 /* the time on the samples' clock of the log's 0 */
	bool split_tiers;
};

/* Begin a run whose samples come from V8's own profiler. */
int tick_log_begin_run(struct analysis *analysis, const char *path);

/* Add the log's ticks to the run, less those in which V8 was idle. */
int tick_log_read(struct analysis *analysis, const struct tick_log *log,
		  struct task *task);

#endif
