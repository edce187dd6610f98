/* Writes the report on a profile: its tables or comparison, files and JSON. */
#ifndef D8_RESULTS_H
#define D8_RESULTS_H

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/report/blocked.h"
#include "cmd/d8-perf/settings.h"
#include "lib/format/json.h"
#include "lib/profile/diff.h"

/* A zeroed struct may be closed. */
struct results {
	const struct output_settings *settings;
	FILE *out; /* for the tables */
	struct json json;
	struct outfile folded, page,
		pprof; /* path is "" unless it was written */
	bool is_summed, is_compared;
	struct totals totals, baseline_totals;
	stretch_list blocked;
	struct diff diff;
	struct verdict verdict;
};

/* What the report is about. The analyses must outlive the results. */
struct results_subject {
	struct analysis *analysis;
	struct analysis *baseline; /* NULL without --baseline */
	/* The files are named STEM.html and STEM.pb. If the stem is NULL, only
	 * the files that options name are written.
	 */
	const char *stem;
	const char *title;
	bool is_scoped; /* recorded with --scope-to-mark-measure */
};

/* How many of the outputs are "-". */
int results_count_stdout(const struct output_settings *settings);

/*
 * Open the files that the user named, so that a bad name fails before any work
 * is done. The tables go to out, or to stderr if one of the files is stdout.
 */
int results_open(struct results *results,
		 const struct output_settings *settings, FILE *out);

/* Refuse outputs that would replace one of these files. */
int results_protect(const struct output_settings *settings,
		    const char *const *inputs);

/* Apply source maps and --thread, write the files, and print the tables and
 * warnings. */
int results_write(struct results *results,
		  const struct results_subject *subject);

/* Add the report's keys to the JSON object, whether or not it was written. */
int results_write_json(struct results *results,
		       const struct analysis *analysis);

/* Finish the Markdown and the JSON. Returns what verdict_finish() does. */
int results_finish(struct results *results, int outcome);

void results_close(struct results *results);

#endif
