/* What gil-trace needs of the machine. */
#ifndef GIL_NEEDS_H
#define GIL_NEEDS_H

#include <limits.h>

#include "lib/need.h"

bool is_root(struct supervisor *sv, struct lack *lack);
bool find_systrace(char path[PATH_MAX], struct lack *lack);

#endif
