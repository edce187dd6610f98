/* Chooses between Linux perf and the built-in sampler, and runs the choice. */
#ifndef D8_BACKEND_H
#define D8_BACKEND_H

#include "cmd/d8-perf/record/workload.h"
#include "cmd/d8-perf/settings.h"
#include "lib/base/outfile.h"

struct backend {
	char perf[PATH_MAX]; /* perf's path, or "" for the built-in sampler */
};

static inline bool backend_is_perf(const struct backend *backend)
{
	return backend->perf[0];
}

/* Give a usage error if the backend of this name cannot obey the settings. */
int backend_check(const char *name, const struct sampling_settings *sampling);

/* The name is the value of --backend. */
int backend_choose(struct backend *backend, struct supervisor *sv,
		   const char *name, const struct sampling_settings *sampling);

/* Run the workload, and record into the data file without committing it. */
int backend_record(const struct backend *backend,
		   const struct sampling_settings *sampling,
		   struct workload *workload, struct outfile *data);

#endif
