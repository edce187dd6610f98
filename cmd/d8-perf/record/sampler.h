/* The built-in backend, which copies the kernel's records into perf.data. */
#ifndef D8_SAMPLER_H
#define D8_SAMPLER_H

#include "cmd/d8-perf/record/workload.h"
#include "cmd/d8-perf/settings.h"
#include "lib/base/outfile.h"

/* Write the first option that needs perf into text; false if there is none. */
bool sampler_find_unsupported(const struct sampling_settings *settings,
			      char *text, size_t size);

/* Run the workload, and record into the data file without committing it. */
int sampler_record(const struct sampling_settings *settings,
		   struct workload *workload, struct outfile *data);

/* Someone else's process, which is followed with child_follow(). */
struct running_process {
	struct supervisor *sv;
	const struct child *child;
	double timeout;
	struct pids other_threads; /* than the main one */
	char *records; /* of perf.data, for its present threads and mappings */
	size_t records_size;
};

/* Record until the timeout, a stop request or the exit of the process. */
int sampler_attach(const struct sampling_settings *settings,
		   const struct running_process *process, struct outfile *data);

#endif
