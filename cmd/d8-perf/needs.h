/* What d8-perf needs of the machine. */
#ifndef D8_NEEDS_H
#define D8_NEEDS_H

#include <limits.h>

#include "lib/proc/need.h"

bool find_perf(char path[PATH_MAX], struct problem *problem);

/* Whether we may sample ourselves. A perf with file capabilities may do more.
 */
bool may_sample(struct problem *problem);

/* Whether we may sample programs, but not the kernel. */
bool is_kept_from_kernel(void);

/* False where there is no hardware counter, as in most virtual machines. */
bool can_sample_cycles(void);

#endif
