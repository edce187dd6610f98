/*
 * Checks of what gil-trace needs from the machine, for itself and for --doctor.
 */
#ifndef GIL_NEEDS_H
#define GIL_NEEDS_H

#include <limits.h>

#include "lib/proc/need.h"

bool is_root(struct supervisor *sv, struct problem *problem);
bool find_systrace(char path[PATH_MAX], struct problem *problem);

#endif
