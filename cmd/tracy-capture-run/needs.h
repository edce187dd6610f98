/* What tracy-capture-run needs of the machine. */
#ifndef TRACY_NEEDS_H
#define TRACY_NEEDS_H

#include <limits.h>

#include "lib/proc/need.h"

/* The one that the user named or, given NULL, the first that we find. */
bool find_capture_tool(char path[PATH_MAX], const char *named,
		       struct problem *problem);

bool has_loopback(struct supervisor *sv, struct problem *problem);

/* A wrong --capture-tool is an error even in a run that needs no tool. */
int check_named_tool(const char *named);

#endif
