/* What is made of a recording, fresh or not: the report, and its files. */
#ifndef D8_RESULTS_H
#define D8_RESULTS_H

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/run.h"
#include "lib/format/json.h"

/* A zeroed one is empty. */
struct results {
	struct perfdata survey;
	struct analysis analysis;
	struct profile profile;
	bool analysed;
	struct json json;
	struct outfile folded, flame, pprof; /* with no path, if not made */
	FILE *out;			     /* for the report */
};

/* Claim the files that the user named, before the work starts. */
int results_open(struct results *results, const struct d8_settings *settings);

/* Given the survey and the analysis, write STEM.html and so on, and report. */
int results_make(struct results *results, struct d8_run *run,
		 const char *title);

int results_write_json(struct results *results);
void results_close(struct results *results);

#endif
