/* d8-perf's usual command: record the engine, report, and upload. */
#ifndef D8_RECORD_CMD_H
#define D8_RECORD_CMD_H

#include "cmd/d8-perf/settings.h"
#include "lib/proc/supervisor.h"

/*
 * Profile the engine's command, and return the applet's outcome. command_line
 * is d8-perf's own, which labels an uploaded profile.
 */
int record_cmd(struct supervisor *sv, const struct d8_settings *settings,
	       const char *const *command, const char *command_line);

#endif
