/* The command line of gil-trace, as main.c hands it to a backend. */
#ifndef GIL_SETTINGS_H
#define GIL_SETTINGS_H

#include "cmd/gil-trace/file/file-names.h"
#include "lib/format/verdict.h"
#include "lib/proc/process.h"

struct gil_settings {
	const char *pid_list, *backend, *method, *output, *json;
	const char *record, *folded, *html;
	struct strvec reports, baselines;
	struct verdict_settings verdict;
	double duration; /* 0 or less: until stopped */
	bool no_timeline, no_names, no_children, top, quiet;
	struct pids pids;	    /* parsed from pid_list; may be empty */
	const char *const *command; /* or NULL */
	struct origin origin;
};

#endif
