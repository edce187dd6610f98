/* The report as JSON. What was not measured is null, never zero. */
#ifndef GIL_JSON_H
#define GIL_JSON_H

#include "cmd/gil-trace/report/verdict.h"
#include "lib/base/strvec.h"
#include "lib/format/json.h"
#include "lib/proc/process.h"

/* What every backend reports. The backend frees the files. */
struct trace_summary {
	const char *stopped_by; /* "duration", "signal" or "exit" */
	double wall_s;
	struct strvec files;
};

/* Start the JSON object with the keys that every backend has. */
void gil_json_begin(struct json *json, const char *backend,
		    const struct pids *pids,
		    const struct trace_summary *summary);

void gil_json_write_findings(struct json *json,
			     const struct findings *findings);

#endif
