/* The user's side of a run on one target. */
#ifndef REMOTE_CLIENT_H
#define REMOTE_CLIENT_H

#include "cmd/profbox/remote/destinations.h"
#include "cmd/profbox/remote/settings.h"
#include "cmd/profbox/remote/transport.h"
#include "lib/proc/supervisor.h"

/* The arguments are those for profbox on the target. Returns an outcome. */
int client_run(struct supervisor *sv, const struct target *target,
	       const struct remote_settings *settings,
	       const struct destinations *outputs,
	       const char *const *arguments);

#endif
