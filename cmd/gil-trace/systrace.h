/* The backend that turns openEuler's sysTrace on and off with sysTrace_cli. */
#ifndef GIL_SYSTRACE_H
#define GIL_SYSTRACE_H

#include "cmd/gil-trace/settings.h"
#include "lib/format/json.h"
#include "lib/proc/supervisor.h"

enum {
	/* No program has loaded sysTrace. Nothing was changed or printed. */
	SYSTRACE_HAS_NO_INSTANCES = 256,
};

/*
 * Returns the exit status, or the value above. The JSON is finished unless
 * tracing never started.
 */
int systrace_trace(struct supervisor *sv, const struct gil_settings *settings,
		   struct json *json);

#endif
