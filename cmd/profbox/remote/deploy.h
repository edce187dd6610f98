/* Putting profbox on a target, unless it is there, and starting its agent. */
#ifndef REMOTE_DEPLOY_H
#define REMOTE_DEPLOY_H

#include "cmd/profbox/remote/tunnel.h"

/*
 * On success the tunnel's channel carries the agent's frames. Close it
 * after a failure too. The folder is the user's choice on the target, or NULL.
 */
int deploy(struct tunnel *tunnel, struct supervisor *sv,
	   const struct target *target, const char *folder);

#endif
