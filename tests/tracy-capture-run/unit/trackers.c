/* Locks, allocations and GPU clocks, in orders that are hard to stage live. */
#include "cmd/tracy-capture-run/read/heap.h"
#include "cmd/tracy-capture-run/read/locks.h"
#include "cmd/tracy-capture-run/wire/gpu-clock.h"
#include "tests/support/test.h"

/*
 * A step is a letter and a track, and step n is at time 10n. W, O and R wait,
 * obtain and release; w, o and r do so for reading. An exclusive release names
 * no track. A span is KIND TRACK:START-END, a blocked thread's also has
 * <HOLDER, and one that is unfinished ends in +.
 */
static const struct {
	const char *name, *steps, *spans;
} lock_orders[] = {
	{ "handover", "O1W2R0O2R0",
	  "wait1:0-0 block2:10-20<1 hold1:0-20 wait2:10-30 hold2:30-40 " },
	{ "release reported late", "O1W2O2R0R0",
	  "wait1:0-0 block2:10-20<1 hold1:0-20 wait2:10-20 hold2:20-40 " },
	{ "recursive", "O1W1O1R0R0", "wait1:0-0 hold1:0-40 " },
	{ "readers block no reader", "o1w2r1o2r2",
	  "wait1:0-0 hold1:0-20 wait2:10-30 hold2:30-40 " },
	{ "two readers share the blame", "o1o2W3r1r2O3R0",
	  "wait1:0-0 wait2:10-10 block3:20-30<1 hold1:0-30 block3:30-40<2 hold2:10-40 wait3:20-50 hold3:50-60 " },
	{ "deadlock", "O1W2",
	  "wait1:0-0 block2:10-20<1+ hold1:0-20+ wait2:10-20+ " },
	{ "release without a hold", "R0r1O1R0", "wait1:20-20 hold1:20-30 " },
};

TEST_ROWS(lock_events_make_waits_and_holds, lock_orders)
{
	static const char letters[] = "WORwor";
	struct locks locks = { 0 };
	struct event_queue queue = { 0 };
	char text[512] = "", *end = text;
	int64_t time = 0;

	for (const char *step = lock_orders[row].steps; *step;
	     step += 2, time += 10) {
		const struct item_type type = {
			.variant = (uint8_t)(strchr(letters, *step) - letters)
		};

		locks_apply(&locks, &(struct item){ &type, (uint8_t[17]){ 0 } },
			    (uint32_t)(step[1] - '0'), time, &queue);
	}
	locks_finish(&locks, time, &queue);
	for (size_t i = 0; i < queue.events.count; i++) {
		const struct tracy_event *e = &queue.events.list[i];

		end += sprintf(end, "%s%u:%d-%d",
			       e->kind == TRACY_EVENT_LOCK_WAIT	  ? "wait"
			       : e->kind == TRACY_EVENT_LOCK_HOLD ? "hold"
								  : "block",
			       e->track, (int)e->start, (int)e->end);
		if (e->kind == TRACY_EVENT_LOCK_BLOCK)
			end += sprintf(end, "<%d", (int)e->key);
		end = stpcpy(end, e->unfinished ? "+ " : " ");
	}
	assert_same(text, lock_orders[row].spans);
	free(queue.events.list);
	locks_free(&locks);
}

enum {
	POOLS = 2,
	ADDRESSES = 5000,
	STEPS = 200000,
};

static void apply(struct heap *heap, enum variant variant, uint64_t pool,
		  uint64_t address, uint64_t size)
{
	static struct recording whole;
	const struct item_type type = { .variant = (uint8_t)variant };
	uint8_t bytes[32] = { 0 };

	whole.to = INT64_MAX;
	memcpy(bytes + AT_MEMORY_ADDRESS,
	       variant == MEMORY_DISCARD ? &pool : &address, sizeof address);
	memcpy(bytes + AT_MEMORY_SIZE, &size, sizeof size);
	heap_apply(heap, &whole, &(struct item){ &type, bytes }, pool,
		   (struct allocation){ 0 });
}

/* The steps include double allocations, stray frees and sizes over 4 GiB. */
TEST(heap_agrees_with_a_plain_table)
{
	static uint64_t sizes[POOLS][ADDRESSES];
	uint64_t usage[POOLS] = { 0 }, peak[POOLS] = { 0 };
	struct heap heap = { 0 };

	for (uint64_t pool = 0; pool < POOLS; pool++)
		apply(&heap, MEMORY_DISCARD, pool, 0, 0);
	for (int i = 0; i < STEPS; i++) {
		const uint32_t pool = draw(POOLS), place = draw(ADDRESSES);
		const uint64_t size =
			draw(2) ? 0 : (1 + draw(999)) * 7000001ULL;

		apply(&heap, size ? MEMORY_ALLOC : MEMORY_FREE, pool,
		      16 * place + 16, size);
		usage[pool] += size - sizes[pool][place];
		sizes[pool][place] = size;
		peak[pool] =
			usage[pool] > peak[pool] ? usage[pool] : peak[pool];
		if (i % (STEPS / 3) == STEPS / 4) {
			apply(&heap, MEMORY_DISCARD, 1, 0, 0);
			memset(sizes[1], 0, sizeof sizes[1]);
			usage[1] = 0;
		}
	}
	for (size_t pool = 0; pool < POOLS; pool++) {
		uint64_t live = 0, at_peak = 0;

		for (const struct allocation *a = heap.list;
		     a < heap.list + heap.count; a++) {
			if (a->pool == pool && heap_is_live(&heap, a))
				live += allocation_size(a);
			if (a->pool == pool && heap_is_at_peak(&heap, a))
				at_peak += allocation_size(a);
		}
		ck_assert_uint_gt(live, 0);
		ck_assert_uint_eq(live, usage[pool]);
		ck_assert_uint_eq(at_peak, peak[pool]);
		ck_assert_uint_eq(heap.pools.list[pool].peak, peak[pool]);
	}
	ck_assert_uint_lt(heap.room, STEPS / 4);
	heap_free(&heap);
}

TEST(gpu_clock_follows_a_wrap_and_a_calibration)
{
	const struct item_type type = { .role = ROLE_GPU_CALIBRATION };
	const uint64_t wrap = UINT64_C(1) << 36;
	struct gpu_clock clock = { 2, 1, true, wrap - 100, 5000 };
	uint8_t bytes[26] = { 0 };

	ck_assert_int_eq(gpu_clock_convert(&clock, wrap - 10), 5180);
	ck_assert_int_eq(gpu_clock_convert(&clock, 10), 5220);

	/* In 1000 ticks of 2 ns, the CPU's clock has moved by 3000 ns. */
	clock = (struct gpu_clock){ 2, 1, true };
	memcpy(bytes + AT_FIRST, &(uint64_t){ 1000 }, sizeof(uint64_t));
	memcpy(bytes + 17, &(uint64_t){ 3000 }, sizeof(uint64_t));
	gpu_clock_set(&clock, &(struct item){ &type, bytes }, 9000);
	ck_assert_int_eq(gpu_clock_convert(&clock, 1100), 9300);
}
