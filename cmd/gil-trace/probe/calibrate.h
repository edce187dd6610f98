/*
 * Measures the cost of one probe hit by probing ourselves, because that cost
 * differs tenfold between machines.
 */
#ifndef GIL_CALIBRATE_H
#define GIL_CALIBRATE_H

#include "cmd/gil-trace/probe/probes.h"

/*
 * Returns nanoseconds, or 0 if the cost cannot be measured. Call it only once.
 * It leaves some records of our own pid in the rings.
 */
int64_t calibrate_probe_cost(struct probes *probes);

#endif
