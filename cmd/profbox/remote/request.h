/* The frames that tell the agent what to run. */
#ifndef REMOTE_REQUEST_H
#define REMOTE_REQUEST_H

#include "cmd/profbox/remote/channel.h"
#include "cmd/profbox/remote/destinations.h"

/*
 * Queue the command, with its outputs moved below root, the staging folder.
 * The command runs in the given folder of the target, which may be NULL.
 */
int request_put(struct channel *channel, const struct destinations *outputs,
		const char *const *arguments, const char *root,
		const char *folder);

#endif
