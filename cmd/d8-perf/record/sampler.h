/* The built-in backend, which copies the kernel's records into perf.data. */
#ifndef D8_SAMPLER_H
#define D8_SAMPLER_H

#include "cmd/d8-perf/run.h"

/* The first option that only perf can serve, as typed; false if none. */
bool sampler_find_obstacle(const struct d8_run *run, char *text, size_t size);

/* Run the workload and record into the part of run->data. */
int sampler_record(struct d8_run *run);

#endif
