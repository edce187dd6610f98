/* Runs perf inject, which turns jitdumps into files that perf report reads. */
#ifndef D8_PERF_INJECT_H
#define D8_PERF_INJECT_H

#include "lib/base/outfile.h"
#include "lib/proc/supervisor.h"

/* Write and commit DATA.jitted, a copy in which JavaScript has names. */
int perf_inject(struct supervisor *sv, const char *perf, const char *data,
		struct outfile *jitted);

#endif
