/* The built-in backend: it chooses a method, traces, and prints the report. */
#ifndef GIL_BUILTIN_H
#define GIL_BUILTIN_H

#include "cmd/gil-trace/settings.h"
#include "lib/format/json.h"
#include "lib/proc/supervisor.h"

/*
 * Returns the exit status. The JSON is finished unless tracing never started.
 */
int builtin_trace(struct supervisor *sv, const struct gil_settings *settings,
		  struct json *json);

#endif
