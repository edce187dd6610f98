/* What utrace-gather needs of the machine. Mesa comes with the launcher. */
#ifndef UTRACE_NEEDS_H
#define UTRACE_NEEDS_H

#include "cmd/utrace-gather/gather/kmsg.h"
#include "lib/proc/need.h"

/* Whether kmsg_open() found a source. */
bool log_is_open(const struct kmsg *kmsg, struct problem *problem);

#endif
