/*
 * Defines uprobes in tracefs. The uprobe PMU would need no definitions, but an
 * inherited event of that PMU makes the target's fork fail.
 */
#ifndef GIL_TRACEFS_H
#define GIL_TRACEFS_H

#include "lib/proc/need.h"

struct tracefs {
	int root, definitions; /* descriptors; 0 while closed */
	char group[48];	       /* unique to this run: profbox_NAMESPACE_PID */
	unsigned count;
};

/* Opening also removes the definitions that killed runs have left behind. */
bool tracefs_open(struct tracefs *tracefs, struct problem *problem);

/* Whether opening would succeed. This changes nothing. */
bool tracefs_is_usable(struct problem *problem);

/*
 * Probe an offset of an open file. Returns the tracepoint's id, or 0 and errno.
 */
uint64_t tracefs_define(struct tracefs *tracefs, int fd, uint64_t offset);

/* Remove our definitions. Their events must have been closed. */
void tracefs_close(struct tracefs *tracefs);

#endif
