#include "cmd/tracy-capture-run/export/native/memory.h"

#include <stdlib.h>

/* In place of the time of a free that came before the span that is written. */
#define TOO_EARLY INT64_C(-2)

enum {
	POOLS_MAX = 1 << 16,
};

struct PACKED memory_event {
	int64_t time;
	struct uint24 stack;
	uint16_t thread;
};

/* In the spool, the free is in one piece so that one patch can set it. */
struct PACKED allocation {
	uint64_t address, size;
	struct memory_event alloc, free;
};

struct PACKED allocation_record {
	uint64_t address, size;
	struct uint24 alloc_stack, free_stack;
	int64_t delta, lifetime;
	uint16_t alloc_thread, free_thread;
};

/* Frees what is still live among the pool's first so many allocations. */
struct discard {
	uint32_t count;
	struct memory_event free;
};

struct pool {
	uint64_t name;
	uint32_t count, too_early;
	struct hash live; /* the numbers of allocations, from 1, by address */
	ARRAY(struct discard) discards;
	struct spool allocations;
};

static struct pool *find_pool(struct trace *t, struct pools *pools,
			      uint64_t name)
{
	struct pool *pool =
		rows_find(t, &pools->rows, name, sizeof *pool, POOLS_MAX);

	if (pool && pool->name != name) {
		pool->name = name;
		trace_add_name(t, QUERY_STRING, name);
	}
	return pool;
}

void native_pools_open(struct trace *t, struct pools *pools)
{
	find_pool(t, pools, 0);
}

static struct memory_event as_free(const struct trace *t, struct pool *pool,
				   struct memory_event event, size_t count)
{
	if (event.time < t->from) {
		event.time = TOO_EARLY;
		pool->too_early += (uint32_t)count;
	}
	return event;
}

/* Returns false if the address is not in use. */
static bool free_address(struct trace *t, struct pool *pool, uint64_t address,
			 struct memory_event event)
{
	const uint64_t number = hash_get(&pool->live, address);

	if (!number)
		return false;
	hash_remove(&pool->live, address);
	event = as_free(t, pool, event, 1);
	spool_patch(&t->spill, &pool->allocations,
		    number * sizeof(struct allocation) - sizeof event, &event,
		    sizeof event);
	return true;
}

/* An address that is in use was freed without the client being told. */
static void allocate(struct trace *t, struct pool *pool,
		     const struct item *item, struct memory_event event)
{
	const uint64_t address = read64(item->bytes + AT_MEMORY_ADDRESS);

	if (pool->count == UINT32_MAX) {
		t->omitted[OMITTED_OVER_LIMIT]++;
		return;
	}
	free_address(t, pool, address, event);
	event.time = trace_clip(t, event.time);
	spool_push(&t->spill, &pool->allocations, struct allocation, address,
		   item_alloc_size(item), event, { NEVER });
	spill_check(&t->spill, hash_set(&pool->live, address, ++pool->count));
}

static void discard_all(struct trace *t, struct pool *pool,
			struct memory_event event)
{
	const struct discard discard = {
		pool->count, as_free(t, pool, event, pool->live.count)
	};

	spill_check(&t->spill,
		    !pool->live.count || array_push(&pool->discards, discard));
	hash_free(&pool->live);
}

void native_pools_add(struct trace *t, struct pools *pools,
		      struct threads *threads, const struct item *item,
		      int64_t time, uint32_t stack)
{
	const uint8_t kind = item->type->variant;
	const uint64_t address = read64(item->bytes + AT_MEMORY_ADDRESS);
	const struct thread *thread = native_threads_find_local(
		t, threads, read32(item->bytes + item->type->thread_at));
	struct pool *pool = kind == MEMORY_DISCARD
				    ? rows_get(&pools->rows, address)
				    : find_pool(t, pools, pools->next_name);

	pools->next_name = 0;
	if (!pool || !thread || time > t->to)
		return;

	const struct memory_event event = { time, to_uint24(stack),
					    thread->number };

	if (kind == MEMORY_ALLOC)
		allocate(t, pool, item, event);
	else if (kind == MEMORY_DISCARD)
		discard_all(t, pool, event);
	/* An on-demand client frees what it allocated before the connection. */
	else if (!free_address(t, pool, address, event) && address &&
		 !t->recording->welcome.on_demand)
		t->omitted[OMITTED_UNMATCHED]++;
}

/* What follows a pool's allocations in the file, and is summed from them. */
struct pool_totals {
	uint64_t high, low, usage;
};

static void write_allocation(struct output *out, const struct allocation *a,
			     int64_t previous, struct pool_totals *totals)
{
	const int64_t lifetime = a->free.time - a->alloc.time;
	const struct allocation_record record = {
		a->address,
		a->size,
		a->alloc.stack,
		a->free.stack,
		a->alloc.time - previous,
		a->free.time == NEVER ? NEVER
		: lifetime > 0	      ? lifetime
				      : 0,
		a->alloc.thread,
		a->free.thread,
	};

	output_bytes(out, &record, sizeof record);
	if (a->address < totals->low)
		totals->low = a->address;
	if (a->address + a->size > totals->high)
		totals->high = a->address + a->size;
	if (a->free.time == NEVER)
		totals->usage += a->size;
}

static void write_pool(struct output *out, const struct pool *pool)
{
	const uint32_t count = pool->count - pool->too_early;
	struct pool_totals totals = { .low = UINT64_MAX };
	size_t number = 0, discard = 0;
	int64_t previous = 0;

	output64(out, pool->name);
	output64(out, count);
	output64(out, pool->live.count);
	output64(out, count - pool->live.count);
	for (struct piece piece = { 0 };
	     spool_next(out->spill, &pool->allocations, &piece);)
		for (struct allocation *a = (struct allocation *)piece.bytes;
		     (uint8_t *)a < piece.bytes + piece.size; a++, number++) {
			if (discard < pool->discards.count &&
			    number == pool->discards.list[discard].count)
				discard++;
			if (discard < pool->discards.count &&
			    a->free.time == NEVER)
				a->free = pool->discards.list[discard].free;
			if (a->free.time == TOO_EARLY)
				continue;
			write_allocation(out, a, previous, &totals);
			previous = a->alloc.time;
		}
	output_bytes(out, &totals, sizeof totals);
	output64(out, pool->name);
}

void native_pools_write(struct output *out, const struct pools *pools)
{
	uint64_t count = 0;

	for (size_t i = 0; i < pools->rows.all.count; i++) {
		const struct pool *pool = pools->rows.all.list[i];

		count += pool->count - pool->too_early;
	}
	output64(out, pools->rows.all.count);
	output64(out, count);
	for (size_t i = 0; i < pools->rows.all.count; i++)
		write_pool(out, pools->rows.all.list[i]);
}

void native_pools_free(struct pools *pools)
{
	for (size_t i = 0; i < pools->rows.all.count; i++) {
		struct pool *pool = pools->rows.all.list[i];

		hash_free(&pool->live);
		free(pool->discards.list);
	}
	rows_free(&pools->rows);
}
