/*
 * Uprobes, defined in tracefs. The uprobe PMU would need no definitions, but an
 * inherited event of it makes the target's fork fail.
 */
#ifndef GIL_TRACEFS_H
#define GIL_TRACEFS_H

#include "lib/base/base.h"

struct tracefs {
	int root, definitions; /* 0 while closed */
	char group[48];	       /* ours alone: profbox_NAMESPACE_PID */
	unsigned count;
};

/* False and errno. It also removes what killed runs of ours have left. */
bool tracefs_open(struct tracefs *tracefs);

/* Whether that would succeed. Nothing is changed. */
bool tracefs_is_usable(void);

/* A probe at an offset of an open file. Its tracepoint id, or 0 and errno. */
uint64_t tracefs_define(struct tracefs *tracefs, int fd, uint64_t offset);

/* Remove our definitions. Their events must have been closed. */
void tracefs_close(struct tracefs *tracefs);

#endif
