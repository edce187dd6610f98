/* d8-perf --pid: profile a node that is already running, and report. */
#ifndef D8_ATTACH_CMD_H
#define D8_ATTACH_CMD_H

#include "cmd/d8-perf/settings.h"
#include "lib/proc/supervisor.h"

/* Returns the applet's outcome. */
int attach_cmd(struct supervisor *sv, const struct d8_settings *settings);

#endif
