/* Writes the report on an analysed recording: its tables, files and JSON. */
#ifndef D8_RESULTS_H
#define D8_RESULTS_H

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/settings.h"
#include "lib/base/outfile.h"
#include "lib/format/json.h"

/* Where the report goes. A zeroed struct may be closed. */
struct results {
	FILE *out; /* for the tables */
	bool is_quiet;
	struct json json;
	struct outfile folded, flame, pprof; /* path is "" if writing failed */
};

/* What the report is about. */
struct results_subject {
	const struct analysis *analysis;
	const struct perf_summary *summary;
	const char *stem; /* the files are named STEM.html and STEM.pb */
	const char *title;
	bool is_scoped; /* recorded with --scope-to-mark-measure */
};

/*
 * Open the files that the user named, so that a bad name fails before any work
 * is done. The tables go to out, or to stderr if one of the files is stdout.
 */
int results_open(struct results *results,
		 const struct output_settings *settings, FILE *out);

/* Write the files, and print the tables and warnings. */
int results_write(struct results *results,
		  const struct results_subject *subject);

/* Add the report's keys to the JSON object. The analysis may be incomplete. */
int results_write_json(struct results *results, const struct analysis *analysis,
		       const struct perf_summary *summary);

void results_close(struct results *results);

#endif
