/*
 * Record a command or a running client: choose a backend, run it, report on
 * each trace and print its path.
 */
#ifndef TRACY_RECORD_CMD_H
#define TRACY_RECORD_CMD_H

#include "cmd/tracy-capture-run/settings.h"

/* argv is NULL with --attach. Returns an outcome, as in lib/proc/outcome.h. */
int tracy_record_cmd(const struct tracy_settings *s, const char *const *argv);

#endif
