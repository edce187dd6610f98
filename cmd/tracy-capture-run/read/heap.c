#include "cmd/tracy-capture-run/read/heap.h"

#include <stdlib.h>

enum {
	FIRST_ROOM = 1 << 10,
};

uint64_t allocation_size(const struct allocation *a)
{
	return key_of_pair(a->size_high, a->size_low);
}

bool heap_is_live(const struct heap *heap, const struct allocation *a)
{
	return !a->is_freed && a->time > heap->pools.list[a->pool].discard_time;
}

bool heap_is_at_peak(const struct heap *heap, const struct allocation *a)
{
	const struct pool *pool = &heap->pools.list[a->pool];

	return a->time > pool->discard_before_peak &&
	       a->time <= pool->peak_time &&
	       (!a->is_freed || a->free_time > pool->peak_time);
}

/*
 * The slot of the live allocation at an address, or else an empty slot. Freeing
 * marks a slot as vacated; compact() empties those.
 */
#define VACATED UINT32_MAX

static uint32_t *find_slot(const struct heap *heap, unsigned pool,
			   uint64_t address, bool is_new)
{
	uint32_t *vacated = NULL;

	for (size_t i = (size_t)((address + pool) * GOLDEN_RATIO >> 32);; i++) {
		uint32_t *slot = &heap->index[i & (2 * heap->room - 1)];

		if (!*slot)
			return vacated ? vacated : slot;
		if (*slot == VACATED) {
			vacated = is_new && !vacated ? slot : vacated;
			continue;
		}

		const struct allocation *a = &heap->list[*slot - 1];

		if (a->address == address && a->pool == pool)
			return slot;
	}
}

static bool enlarge(struct heap *heap)
{
	const size_t room = heap->room ? 2 * heap->room : FIRST_ROOM;
	struct allocation *list = realloc(heap->list, room * sizeof *list);
	uint32_t *index =
		list ? realloc(heap->index, 2 * room * sizeof *index) : NULL;

	if (list)
		heap->list = list;
	if (!index)
		return false;
	heap->index = index;
	heap->room = room;
	return true;
}

/* Drop what no longer matters, and make sure of room for many more. */
static void compact(struct heap *heap)
{
	size_t kept = 0;

	for (size_t i = 0; i < heap->count; i++)
		if (heap_is_live(heap, &heap->list[i]) ||
		    heap_is_at_peak(heap, &heap->list[i]))
			heap->list[kept++] = heap->list[i];
	heap->count = kept;
	if (kept >= heap->room / 2 &&
	    (heap->room == ALLOCATIONS_MAX || !enlarge(heap)))
		heap->is_full = kept >= heap->room / 8 * 7;
	if (heap->index)
		memset(heap->index, 0, 2 * heap->room * sizeof *heap->index);
	for (uint32_t i = 0; heap->index && i < kept; i++)
		if (heap_is_live(heap, &heap->list[i]))
			*find_slot(heap, heap->list[i].pool,
				   heap->list[i].address, true) = i + 1;
}

/* Returns false if the slot holds no live allocation. */
static bool free_slot(struct heap *heap, uint32_t *slot, int64_t time)
{
	if (!*slot || *slot == VACATED)
		return false;

	struct allocation *a = &heap->list[*slot - 1];

	*slot = VACATED;
	if (!heap_is_live(heap, a))
		return false;
	heap->pools.list[a->pool].usage -= allocation_size(a);
	a->is_freed = true;
	a->free_time = time;
	return true;
}

/* An address that is allocated twice counts as freed in between. */
static void allocate(struct heap *heap, struct allocation a)
{
	if (heap->count == heap->room && !heap->is_full)
		compact(heap);
	if (heap->is_full)
		return;

	uint32_t *slot = find_slot(heap, a.pool, a.address, true);

	free_slot(heap, slot, a.time);
	heap->list[heap->count++] = a;
	*slot = (uint32_t)heap->count;
	heap->pools.list[a.pool].usage += allocation_size(&a);
}

static struct pool *find_pool(struct heap *heap, uint64_t name)
{
	const uint32_t known = hash_get(&heap->pool_index, name);

	if (known)
		return &heap->pools.list[known - 1];
	if (heap->pools.count < 1 << POOL_BITS &&
	    array_push(&heap->pools, (struct pool){ name }) &&
	    hash_set(&heap->pool_index, name, (uint32_t)heap->pools.count))
		return &heap->pools.list[heap->pools.count - 1];
	heap->is_full = true;
	return NULL;
}

const struct pool *heap_apply(struct heap *heap, const struct recording *r,
			      const struct item *item, uint64_t pool_name,
			      struct allocation a)
{
	const enum variant variant = item->type->variant;
	const uint64_t address = read64(item->bytes + AT_MEMORY_ADDRESS);
	struct pool *pool = find_pool(
		heap, variant == MEMORY_DISCARD ? address : pool_name);

	if (!pool)
		return NULL;
	a.time = heap->last_time =
		a.time > heap->last_time ? a.time : heap->last_time + 1;
	a.address = address;
	a.pool = (unsigned)(pool - heap->pools.list) & ((1 << POOL_BITS) - 1);

	const bool counts = a.time >= r->from && a.time <= r->to;

	if (variant == MEMORY_ALLOC) {
		a.size_low = (uint32_t)item_alloc_size(item);
		a.size_high = (uint16_t)(item_alloc_size(item) >> 32);
		allocate(heap, a);
		pool->allocations += counts;
		pool->allocated += counts ? allocation_size(&a) : 0;
	} else if (variant == MEMORY_DISCARD) {
		pool->usage = 0;
		pool->discard_time = a.time;
	} else if (heap->index &&
		   free_slot(heap, find_slot(heap, a.pool, address, false),
			     a.time)) {
		pool->frees += counts;
	} else {
		pool->unmatched_frees += counts && address;
	}
	/* What is in use as the range starts is its first peak. */
	if (a.time < r->from || (counts && pool->usage > pool->peak)) {
		pool->peak = pool->usage;
		pool->peak_time = a.time;
		pool->discard_before_peak = pool->discard_time;
	}
	return pool;
}

void heap_finish(struct heap *heap)
{
	free(heap->index);
	heap->index = NULL;
}

void heap_free(struct heap *heap)
{
	heap_finish(heap);
	free(heap->list);
	free(heap->pools.list);
	hash_free(&heap->pool_index);
}
