/* Reads what mpirun, srun or torchrun has told a process about its place in a
 * job. */
#ifndef GIL_LAUNCHER_H
#define GIL_LAUNCHER_H

#include "cmd/gil-trace/analyse/event.h"

struct placement {
	struct rank rank;
	uint32_t size; /* the number of ranks, or 0 if it is not known */
};

struct placement launcher_read(pid_t pid);

#endif
