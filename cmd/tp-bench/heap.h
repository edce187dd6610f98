/* A run of the shell under Perfetto's heap profiler. */
#ifndef TP_HEAP_H
#define TP_HEAP_H

#include "cmd/tp-bench/shell.h"

/* Whether heap runs can be made. If they were wanted, warns why not. */
bool heap_is_possible(const struct bench *bench);

/* Profile the heap at its largest, or else at rest after the load. */
int heap_run(struct bench *bench, bool at_max, const char *path,
	     struct measurement *measured);

#endif
