/* The command line of tracy-capture-run, as main.c parses it. */
#ifndef TRACY_SETTINGS_H
#define TRACY_SETTINGS_H

#include "lib/format/verdict.h"

/* What is made from the recordings, whether they are new or not. */
struct output_settings {
	const char *json, *html, *folded, *csv, *baseline, *range;
	struct verdict_settings verdict;
};

struct tracy_settings {
	const char *output_dir, *name, *address, *capture_tool, *backend;
	struct output_settings output;
	int64_t port, runs;
	double exit_timeout, timeout;
	bool attach, ignore_failure, no_convert, quiet;

	/* These options work on an existing recording. */
	const char *report, *convert, *to, *replay;
};

#endif
