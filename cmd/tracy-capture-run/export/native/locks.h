/* The locks of a .tracy file, each with its list of events. */
#ifndef TRACY_NATIVE_LOCKS_H
#define TRACY_NATIVE_LOCKS_H

#include "cmd/tracy-capture-run/export/native/threads.h"

/* Add a ROLE_LOCK, or an item that announces, names, marks or ends a lock. */
void native_locks_add(struct trace *t, struct rows *locks,
		      struct threads *threads, const struct item *item,
		      int64_t time);
void native_locks_write(struct output *out, const struct rows *locks);
void native_locks_free(struct rows *locks);

#endif
