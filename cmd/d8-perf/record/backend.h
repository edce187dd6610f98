/*
 * Chooses between Linux perf, the built-in sampler and the engine's own, and
 * runs the choice.
 */
#ifndef D8_BACKEND_H
#define D8_BACKEND_H

#include "cmd/d8-perf/record/workload.h"
#include "cmd/d8-perf/settings.h"
#include "lib/base/outfile.h"
#include "lib/proc/need.h"

enum backend_kind {
	BACKEND_PERF,
	BACKEND_BUILTIN,
	BACKEND_ENGINE,
};

struct backend {
	enum backend_kind kind;
	char perf[PATH_MAX];
	/* Why the kernel cannot sample, if that made auto choose the engine. */
	struct problem refusal;
};

/* Give a usage error if the backend that is named cannot obey the settings. */
int backend_check(const struct d8_settings *settings);

/* Follow --backend. Only a command that may run JavaScript gets the engine. */
int backend_choose(struct backend *backend, struct supervisor *sv,
		   const struct d8_settings *settings, bool may_run_v8);

const char *backend_name(const struct backend *backend);

/* Run the workload, and record into the data file without committing it. */
int backend_record(const struct backend *backend,
		   const struct sampling_settings *sampling,
		   struct workload *workload, struct outfile *data);

#endif
