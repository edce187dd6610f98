/* The backend that drives Linux perf. */
#ifndef D8_PERF_H
#define D8_PERF_H

#include "cmd/d8-perf/run.h"

/* Run the workload under perf record, into the part of run->data. */
int perf_record(struct d8_run *run);

/* Write and commit a copy of the data in which JavaScript has names. */
int perf_inject(struct d8_run *run, struct outfile *jitted);

#endif
