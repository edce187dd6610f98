/* The GPU contexts of a .tracy file, each with a tree of zones per thread. */
#ifndef TRACY_NATIVE_GPU_H
#define TRACY_NATIVE_GPU_H

#include "cmd/tracy-capture-run/export/native/threads.h"

/* A zeroed struct gpus is empty. */
struct gpus {
	struct rows contexts;
	struct gpu_context *by_id[UINT8_MAX + 1];
	uint64_t zones, parents;
	size_t open;
};

/* The ticks are those of the item's clock, which for a GPU time is the GPU's.
 */
void native_gpus_add(struct trace *t, struct gpus *gpus,
		     struct threads *threads, const struct item *item,
		     uint64_t ticks, uint32_t stack);

/* Add the zones that never ended. */
void native_gpus_finish(struct trace *t, struct gpus *gpus);

void native_gpus_write(struct output *out, const struct gpus *gpus);
void native_gpus_free(struct gpus *gpus);

#endif
