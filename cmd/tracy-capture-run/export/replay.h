/*
 * Replay a recording to a viewer (Tracy's profiler or tracy-capture) by acting
 * as the client that was recorded.
 */
#ifndef TRACY_REPLAY_H
#define TRACY_REPLAY_H

#include "cmd/tracy-capture-run/read/answers.h"
#include "lib/proc/supervisor.h"

/*
 * The viewer's handshake must have been accepted. After the last event, the
 * replay ends when the viewer says so or sends no query for idle_timeout
 * seconds.
 */
int replay_recording(struct supervisor *sv, int socket,
		     struct recording *recording, const struct answers *answers,
		     double idle_timeout);

#endif
