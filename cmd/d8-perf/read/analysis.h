/* From the files of a recording, by either backend, to a profile. */
#ifndef D8_ANALYSIS_H
#define D8_ANALYSIS_H

#include <limits.h>

#include "cmd/d8-perf/read/summary.h"
#include "cmd/d8-perf/report/profile.h"
#include "cmd/d8-perf/symbol/cancel.h"

struct analysis {
	const char *data;   /* the path of perf.data */
	const char *stem;   /* that, less its extensions */
	const char *folder; /* that it is in */
	const struct perfdata *survey;
	bool split_tiers;
	bool is_fresh; /* recorded here just now, so its symbols are saved */

	struct cancel cancel;

	uint64_t recovered; /* names that only a perf map had */
	/* The weight of [unknown] samples in children that wrote no jitdump. */
	uint64_t unknown_in_children;
};

/* Free the profile either way. */
int analyse(struct analysis *analysis, struct profile *profile);

#endif
