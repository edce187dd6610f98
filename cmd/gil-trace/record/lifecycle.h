/*
 * Reads the perf records. Forks, execs, mappings and exits keep the list of
 * targets up to date, and probed calls go on to calls.c.
 */
#ifndef GIL_LIFECYCLE_H
#define GIL_LIFECYCLE_H

#include "cmd/gil-trace/record/target.h"

/* Handle the records up to `until`, and return as rings_drain() does. */
bool lifecycle_drain(struct targets *targets, struct probes *probes,
		     int64_t until);

/* Replace a target by a new one for the program that its process now runs. */
void lifecycle_exec(struct targets *targets, struct target *old, int64_t time);

#endif
