/*
 * The engine backend. V8 samples itself and writes tick logs, so this only runs
 * the workload, and notes when it began and when sampling was to be on.
 */
#ifndef D8_TICKS_H
#define D8_TICKS_H

#include "cmd/d8-perf/record/workload.h"
#include "cmd/d8-perf/settings.h"
#include "lib/base/outfile.h"

/* Write the first option that V8 cannot obey into text; false if there is none.
 */
bool ticks_find_unsupported(const struct sampling_settings *settings,
			    const struct engine_settings *engine, char *text,
			    size_t size);

/* The microseconds between ticks that --freq asks for. */
unsigned ticks_interval(const struct sampling_settings *settings);

/* Run the workload, and write STEM.ticks without committing it. */
int ticks_record(const struct sampling_settings *settings,
		 struct workload *workload, struct outfile *data);

#endif
