/*
 * The modes that read an existing recording: --report, --convert and --replay.
 */
#ifndef TRACY_READ_CMD_H
#define TRACY_READ_CMD_H

#include "cmd/tracy-capture-run/settings.h"

/* Returns an outcome, as in lib/proc/outcome.h. */
int tracy_read_cmd(const struct tracy_settings *s);

#endif
