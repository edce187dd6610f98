/* --fail-over: decides whether --out is too much worse than --baseline. */
#ifndef TP_FAIL_OVER_H
#define TP_FAIL_OVER_H

#include "cmd/tp-bench/measurements.h"

/*
 * Print an error for each time or peak memory that is significantly worse by
 * more than the limit, and return whether there was one.
 */
bool fail_over_check(const struct measurements *all, double limit_percent);

#endif
