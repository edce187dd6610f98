/*
 * Checks for what tracy-capture-run needs on this machine, used by runs and by
 * profbox --doctor.
 */
#ifndef TRACY_NEEDS_H
#define TRACY_NEEDS_H

#include <limits.h>

#include "lib/proc/need.h"

/*
 * Find the tracy-capture that the user named or, if named is NULL, look in
 * IREE_TRACY_CAPTURE and then on PATH.
 */
bool find_capture_tool(char path[PATH_MAX], const char *named,
		       struct problem *problem);

bool has_loopback(struct supervisor *sv, struct problem *problem);

/* A wrong --capture-tool is an error even in a run that needs no tool. */
int check_named_tool(const char *named);

#endif
