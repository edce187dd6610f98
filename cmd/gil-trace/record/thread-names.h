/* Names a target's threads, from Python's threading module or from /proc. */
#ifndef GIL_THREAD_NAMES_H
#define GIL_THREAD_NAMES_H

#include "cmd/gil-trace/record/target.h"

void thread_names_read(const struct targets *targets, struct target *target);

/* Read the names only if some are missing, and a try is due. */
void thread_names_update(const struct targets *targets, struct target *target);

#endif
