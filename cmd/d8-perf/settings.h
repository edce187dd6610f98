/* d8-perf's options, grouped by the stage that reads them. */
#ifndef D8_SETTINGS_H
#define D8_SETTINGS_H

#include "lib/base/strvec.h"
#include "lib/format/verdict.h"

/* Options that become flags of V8. */
struct engine_settings {
	bool annotate_wasm, no_interpreted_frames;
};

/* Options for the backend that takes the samples. */
struct sampling_settings {
	const char *freq, *call_graph, *clockid, *event;
	int64_t count;
	bool raw_samples, no_inherit;
	bool scoped;		 /* --scope-to-mark-measure */
	struct strvec perf_args; /* the user's own arguments for perf record */
};

/* Options for the report and its files. */
struct output_settings {
	const char *json, *folded, *html;
	struct strvec threads;
	struct verdict_settings verdict;
	bool quiet, no_source_maps;
	bool is_fresh; /* the report is on runs that we have just recorded */
};

/* Options for a process that is already running. */
struct attach_settings {
	int64_t pid, port; /* 0 if they were not given */
	bool no_listener_check;
};

struct d8_settings {
	const char *folder, *backend;
	const char *report; /* the path given to --report, or NULL to record */
	const char *baseline;
	int64_t runs;
	double timeout;
	bool ignore_failure, skip_pprof, no_inject, split_tiers;
	struct engine_settings engine;
	struct sampling_settings sampling;
	struct attach_settings attach;
	struct output_settings output;
};

#endif
