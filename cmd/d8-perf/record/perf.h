/*
 * The backend that drives Linux perf. It attaches perf record to the workload,
 * which waits before its exec, and lets the workload go on once perf is
 * sampling.
 */
#ifndef D8_PERF_H
#define D8_PERF_H

#include "cmd/d8-perf/record/perf-options.h"
#include "cmd/d8-perf/record/workload.h"

int perf_run(const struct perf_request *request, struct workload *workload);

#endif
