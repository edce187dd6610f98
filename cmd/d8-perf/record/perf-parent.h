/*
 * Runs perf record as the parent of the engine. This is the fallback for a perf
 * before 5.9, and for perf options that do not work with --pid.
 */
#ifndef D8_PERF_PARENT_H
#define D8_PERF_PARENT_H

#include "cmd/d8-perf/record/perf-options.h"
#include "cmd/d8-perf/record/workload.h"

/* The workload's child is then perf. is_old means a perf before 5.9. */
int perf_run_as_parent(const struct perf_request *request,
		       struct workload *workload, bool is_old);

#endif
