/* The backend that drives sysTrace_cli. */
#ifndef GIL_SYSTRACE_H
#define GIL_SYSTRACE_H

#include <limits.h>
#include <time.h>

#include "cmd/gil-trace/run.h"

#define SYSTRACE_FOLDER "/home/sysTrace/GIL"

struct systrace {
	char tool[PATH_MAX];
	bool may_be_on, acknowledged;
	time_t enabled_at;
};

/* Find the tool, and check that we may use it. */
int systrace_open(struct systrace *systrace, struct gil_run *run);

int systrace_enable(struct systrace *systrace, struct gil_run *run);

/* Call this whatever systrace_enable() returned. */
int systrace_disable(struct systrace *systrace, struct gil_run *run);

#endif
