/* What tracy-capture-run needs of the machine. */
#ifndef TRACY_NEEDS_H
#define TRACY_NEEDS_H

#include <limits.h>

#include "lib/need.h"

/* The first tracy-capture that we find, when the user has named none. */
bool find_capture_tool(char path[PATH_MAX], struct lack *lack);

bool has_loopback(struct supervisor *sv, struct lack *lack);

#endif
