/* The memory pools of a .tracy file, each with its list of allocations. */
#ifndef TRACY_NATIVE_MEMORY_H
#define TRACY_NATIVE_MEMORY_H

#include "cmd/tracy-capture-run/export/native/threads.h"

/* A zeroed struct pools is empty. */
struct pools {
	uint64_t next_name; /* came ahead of the current item; 0 is the default
			     */
	struct rows rows;
};

/* Add the default pool, which Tracy expects in every file. */
void native_pools_open(struct trace *t, struct pools *pools);

void native_pools_add(struct trace *t, struct pools *pools,
		      struct threads *threads, const struct item *item,
		      int64_t time, uint32_t stack);
void native_pools_write(struct output *out, const struct pools *pools);
void native_pools_free(struct pools *pools);

#endif
