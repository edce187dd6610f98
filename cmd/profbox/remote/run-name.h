/*
 * The name of a run, which is also that of its folder on the target. It holds
 * the time at which the run began, so that --fetch knows that time too.
 */
#ifndef REMOTE_RUN_NAME_H
#define REMOTE_RUN_NAME_H

#include <limits.h>

#include "lib/base/base.h"

void run_name_make(char name[NAME_MAX]);

/* In nanoseconds since 1970, or -1 if the text is not the name of a run. */
int64_t run_name_time(const char *name);

#endif
