/* The command line of tracy-capture-run, as main.c parses it. */
#ifndef TRACY_SETTINGS_H
#define TRACY_SETTINGS_H

#include "lib/base/base.h"

struct tracy_settings {
	const char *output_dir, *name, *address, *capture_tool, *backend, *json;
	int64_t port;
	double exit_timeout, timeout;
	bool attach, no_convert, quiet;

	/* These options work on an existing recording. */
	const char *report, *convert, *to, *replay;
};

#endif
