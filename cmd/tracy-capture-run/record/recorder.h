/* The built-in backend, which makes a recording of each client that it finds.
 */
#ifndef TRACY_RECORDER_H
#define TRACY_RECORDER_H

#include "cmd/tracy-capture-run/record/trace-files.h"

/* It starts the workload, unless there is none or that is running already. */
int recorder_record(struct tracy_run *run);

#endif
