/*
 * Sums a process's threads by pool. Threads are in one pool if their names
 * differ only in the last number, as those of a ThreadPoolExecutor do.
 */
#ifndef GIL_POOLS_H
#define GIL_POOLS_H

#include "cmd/gil-trace/analyse/stats.h"

/* Such as "ThreadPoolExecutor-0_*". It is empty for a thread without a name. */
struct pool_name {
	char text[THREAD_NAME_SIZE];
};

struct pool {
	struct pool_name name;
	const struct thread_stats *first;
	int threads;
	struct histogram holds, waits;
};

typedef ARRAY(struct pool) pool_list;

struct pool_name pool_name_of(const struct thread_stats *thread);

/*
 * Every thread is in one pool, perhaps alone. The pool that held the GIL
 * longest comes first. The caller frees the list.
 */
pool_list pools_sum(const struct process_stats *process);

#endif
