#include "cmd/gil-trace/analyse/pools.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/message.h"

/* In "Thread-7 (load_v2)", the number in the function's name does not count. */
struct pool_name pool_name_of(const struct thread_stats *thread)
{
	const char *name = thread->name, *function = strstr(name, " (");
	size_t end = function ? (size_t)(function - name) : strlen(name), start;
	struct pool_name pool;

	while (end && !isdigit((uint8_t)name[end - 1]))
		end--;
	for (start = end; start && isdigit((uint8_t)name[start - 1]);)
		start--;
	snprintf(pool.text, sizeof pool.text, "%.*s%s%s", (int)start, name,
		 end ? "*" : "", name + end);
	return pool;
}

static struct pool *get_pool(pool_list *pools,
			     const struct thread_stats *thread)
{
	const struct pool_name name = pool_name_of(thread);

	for (size_t i = 0; i < pools->count; i++)
		if (!strcmp(pools->list[i].name.text, name.text))
			return &pools->list[i];
	if (!array_reserve(pools, 1))
		return NULL;
	pools->list[pools->count] = (struct pool){ name, thread };
	return &pools->list[pools->count++];
}

static int by_falling_hold_time(const void *first, const void *second)
{
	const struct pool *a = first, *b = second;

	return a->holds.total != b->holds.total
		       ? ORDER(b->holds.total, a->holds.total)
		       : ORDER(a->first->tid, b->first->tid);
}

pool_list pools_sum(const struct process_stats *process)
{
	pool_list pools = { 0 };

	for (const struct thread_stats *t = process->threads; t; t = t->next) {
		struct pool *pool = get_pool(&pools, t);

		if (!pool) {
			warning_partial(
				"memory ran out, so some threads are in no pool");
			break;
		}
		pool->threads++;
		histogram_merge(&pool->holds, &t->holds);
		histogram_merge(&pool->waits, &t->waits);
	}
	array_sort(&pools, by_falling_hold_time);
	return pools;
}
