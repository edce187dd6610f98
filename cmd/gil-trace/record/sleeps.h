/*
 * The futex method: turns context switches into waits. A thread that finds the
 * GIL taken sleeps in futex(2) on an address inside the GIL, and the kernel
 * tells us when it leaves its processor and when it is back. Taking a free GIL,
 * and dropping it, make no record and cost nothing.
 */
#ifndef GIL_SLEEPS_H
#define GIL_SLEEPS_H

#include "cmd/gil-trace/record/target.h"

/* Handle a RECORD_SWITCH_OUT or a RECORD_SWITCH_IN. */
void sleeps_handle(const struct targets *targets, struct target *target,
		   const struct record *record);

/* End the waits that can no longer turn out to go on, as of this time. */
void sleeps_settle(const struct targets *targets, struct target *target,
		   int64_t time);

#endif
