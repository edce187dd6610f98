/* A profile of one or more runs, and what is known of how they were sampled. */
#ifndef D8_ANALYSIS_H
#define D8_ANALYSIS_H

#include "lib/profile/profile.h"

enum input_format {
	FORMAT_PERF_DATA,
	FORMAT_CPUPROFILE,
	FORMAT_FOLDED,
};

/* These are of all threads, whatever --thread chooses. */
struct sample_counts {
	bool is_known;
	uint64_t samples, lost, throttled, late_ticks;
	uint64_t recovered; /* names that were taken from a perf map */
};

/* A zeroed analysis has no runs. */
struct analysis {
	enum input_format format;
	struct profile profile;
	struct sample_counts counts;
	double rate_hz; /* NaN if it is unknown, or samples came every N events
			 */
	uint32_t stack_limit; /* 0 if it is unknown */
	bool lacks_kernel;
	int64_t date; /* when the first run began, in ns since 1970 */
	/* Its keys are the indexes of child processes that wrote no jitdump. */
	struct hash children_without_dump;
};

struct run_description {
	const char *path;
	enum input_format format;
	const char *event;
	enum profile_unit unit;
};

/* Begin the next run. This fails if the earlier runs measured something else.
 */
int analysis_begin_run(struct analysis *analysis, struct run_description run);

void analysis_free(struct analysis *analysis);

#endif
