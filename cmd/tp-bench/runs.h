/* All the runs of one trace, under the script's headings. */
#ifndef TP_RUNS_H
#define TP_RUNS_H

#include "cmd/tp-bench/measurements.h"

/* How fast the runs of each kind have been, for the time that is left. */
struct pace {
	double seconds[RUN_KINDS], bytes[RUN_KINDS];
};

/* Fails if any of them did. */
int runs_make(struct bench *bench, struct trial *trial, struct pace *pace);

#endif
