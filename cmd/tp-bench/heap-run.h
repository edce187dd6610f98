/* A run of the shell under Perfetto's heap profiler. */
#ifndef TP_HEAP_H
#define TP_HEAP_H

#include "cmd/tp-bench/shell.h"

/* Whether heap runs can be made. If they were wanted, warns why not. */
bool heap_is_possible(const struct bench *bench);

/* Make the run of a shell that is set up, into the trial's profile of that
 * kind. */
int heap_run(struct bench *bench, struct shell *shell, enum run_kind kind);

#endif
