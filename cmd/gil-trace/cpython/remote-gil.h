/*
 * Finds and reads the GILs in a running CPython. A GIL is identified by `cond`,
 * the address of its first condition variable.
 */
#ifndef GIL_REMOTE_GIL_H
#define GIL_REMOTE_GIL_H

#include "cmd/gil-trace/cpython/remote.h"

/* The fields of CPython's struct _gil_runtime_state that lie before `cond`. */
struct gil_state {
	uint64_t interval, holder;
	uint32_t locked, padding;
	uint64_t switches;
};

/* The main interpreter's GIL, or 0. */
uint64_t remote_find_gil(struct remote *remote);

/* Whether this condition variable belongs to a sub-interpreter's GIL. */
bool remote_is_gil(const struct remote *remote, uint64_t cond);

bool remote_read_gil(struct remote *remote, uint64_t cond,
		     struct gil_state *state);

/* For a free-threaded build. *off is left alone if the flag cannot be read. */
void remote_gil_is_off(const struct remote *remote, bool *off);

#endif
