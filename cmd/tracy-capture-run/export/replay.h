/* Playing the client's part towards Tracy's own tools, from a recording. */
#ifndef TRACY_REPLAY_H
#define TRACY_REPLAY_H

#include "cmd/tracy-capture-run/read/answers.h"
#include "lib/proc/supervisor.h"

/*
 * To a viewer that has been told that it is welcome. It is given up on once it
 * has asked nothing for that many seconds after the last event.
 */
int replay_recording(struct supervisor *sv, int socket,
		     struct recording *recording, const struct answers *answers,
		     double idle_timeout);

#endif
