/* What tracy-capture-run can be asked to do. Each returns the outcome. */
#ifndef TRACY_STEPS_H
#define TRACY_STEPS_H

#include "cmd/tracy-capture-run/record/trace-files.h"

/* session.c. With --attach, there is no command. */
int tracy_record(struct tracy_run *run, const char *const *command);

/* revisit.c: --report, --convert or --replay. */
int tracy_revisit(struct tracy_run *run);

/* Report on a recording to the stream, which may be NULL, and to the JSON. */
int report_on(struct tracy_run *run, const char *path, FILE *out);

#endif
