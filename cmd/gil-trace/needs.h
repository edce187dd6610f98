/* What gil-trace needs of the machine. */
#ifndef GIL_NEEDS_H
#define GIL_NEEDS_H

#include <limits.h>

#include "cmd/gil-trace/probe/probes.h"
#include "lib/proc/need.h"

bool is_root(struct supervisor *sv, struct problem *problem);
bool find_systrace(char path[PATH_MAX], struct problem *problem);

/* Whether it is a Python that we may look at and know how to trace. */
bool examine_process(pid_t pid, struct image *image, struct problem *problem);

/* Say why a method has just failed, from errno. Returns false. */
bool explain_refusal(enum method method, struct problem *problem);

#endif
