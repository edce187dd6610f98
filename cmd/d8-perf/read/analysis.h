/* Turns the files of a recording, made by either backend, into a profile. */
#ifndef D8_ANALYSIS_H
#define D8_ANALYSIS_H

#include "cmd/d8-perf/read/summary.h"
#include "cmd/d8-perf/report/profile.h"
#include "lib/proc/task.h"

struct analysis_input {
	const char *data;   /* the path of perf.data */
	const char *stem;   /* that path without its extensions */
	const char *folder; /* the folder that holds perf.data */
	const struct perf_summary *summary;
	bool split_tiers;
	/* Recorded here just now: write STEM.symbols instead of reading it. */
	bool is_fresh;
};

struct analysis {
	bool is_complete; /* analyse() succeeded */
	struct profile profile;
	uint64_t recovered; /* the number of names taken from a perf map */
	/* The weight of [unknown] samples in children that wrote no jitdump. */
	uint64_t unknown_in_children;
};

/* The task may be NULL. Call analysis_free() whatever this returns. */
int analyse(struct analysis *analysis, const struct analysis_input *input,
	    struct task *task);
void analysis_free(struct analysis *analysis);

#endif
