/*
 * Reads the names of a running CPython's threads, by following
 * sys.modules["threading"]._active[ident]._name through its memory.
 */
#ifndef GIL_REMOTE_THREADS_H
#define GIL_REMOTE_THREADS_H

#include "cmd/gil-trace/cpython/remote.h"

/* Call a function for each thread that the threading module knows. */
void remote_thread_names(struct remote *remote,
			 void (*found)(void *context, pid_t tid,
				       const char *name),
			 void *context);

#endif
