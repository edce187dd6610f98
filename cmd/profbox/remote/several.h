/* A run on several targets at once, with one profbox process for each. */
#ifndef REMOTE_SEVERAL_H
#define REMOTE_SEVERAL_H

#include "cmd/profbox/remote/destinations.h"
#include "cmd/profbox/remote/settings.h"
#include "lib/proc/supervisor.h"

/* Returns the outcome of the first target that failed, or 0. */
int several_run(struct supervisor *sv, const struct remote_settings *settings,
		const struct destinations *outputs,
		const char *const *arguments);

#endif
