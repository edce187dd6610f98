/* --kill-existing: ends this user's Perfetto programs that run from --out. */
#ifndef TP_KILL_EXISTING_H
#define TP_KILL_EXISTING_H

#include "lib/proc/supervisor.h"

int kill_existing(struct supervisor *sv, const char *build_folder);

#endif
