/* The choice between perf and the built-in sampler. */
#ifndef D8_BACKEND_H
#define D8_BACKEND_H

#include "cmd/d8-perf/run.h"

/* Refuse what the backend that the user named cannot do. */
int backend_check(const struct d8_run *run);

/* Set run->perf, or leave it empty for the built-in sampler. */
int backend_choose(struct d8_run *run);

/* Say which it is; run the workload, and record into the part of run->data. */
int backend_record(struct d8_run *run);

#endif
