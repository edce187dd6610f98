/*
 * Checks what this machine lets d8-perf do, for --doctor and for the backends.
 */
#ifndef D8_NEEDS_H
#define D8_NEEDS_H

#include <limits.h>

#include "lib/proc/need.h"

bool find_perf(char path[PATH_MAX], struct problem *problem);

/*
 * Whether this process may open a perf event. If it may not, a perf that has
 * file capabilities may still work.
 */
bool may_sample(struct problem *problem);

/* Whether this process may, or else perf can record. */
bool may_sample_at_all(struct supervisor *sv, struct problem *problem);

/* Whether this process may sample user code, but not the kernel. */
bool may_sample_user_only(void);

/* False where there is no hardware counter, as in most virtual machines. */
bool can_sample_cycles(void);

#endif
