#include "cmd/d8-perf/symbol/ranges.h"

enum {
	LOOK_BACK_MAX = 10000,
};

bool ranges_add(range_set *ranges, struct range range)
{
	range.order = ranges->count;
	return range.end <= range.start || array_push(ranges, range);
}

static int by_place(const void *first, const void *second)
{
	const struct range *a = first, *b = second;

	return a->pid != b->pid	      ? ORDER(a->pid, b->pid)
	       : a->start != b->start ? ORDER(a->start, b->start)
				      : ORDER(a->order, b->order);
}

void ranges_seal(range_set *ranges)
{
	array_sort(ranges, by_place);
	for (size_t i = 0; i < ranges->count; i++) {
		struct range *r = &ranges->list[i];

		r->reach = i && r[-1].pid == r->pid && r[-1].reach > r->end
				   ? r[-1].reach
				   : r->end;
	}
}

static size_t count_up_to(const range_set *ranges, uint32_t pid,
			  uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		const struct range *r = &ranges->list[middle];

		if (r->pid != pid ? r->pid < pid : r->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_later(const struct range *a, const struct range *b)
{
	return a->time != b->time ? a->time > b->time : a->order > b->order;
}

const struct range *ranges_find(const range_set *ranges, uint32_t pid,
				uint64_t address, uint64_t time,
				struct period *period)
{
	const size_t count = count_up_to(ranges, pid, address);
	const struct range *best = NULL;

	for (size_t back = 1; back <= count && back <= LOOK_BACK_MAX; back++) {
		const struct range *r = &ranges->list[count - back];

		if (r->pid != pid || r->reach <= address)
			break;
		if (r->end <= address)
			continue;
		if (r->time > time && r->time < period->until)
			period->until = r->time;
		if (r->time <= time && (!best || is_later(r, best)))
			best = r;
	}
	if (best && best->time > period->from)
		period->from = best->time;
	return best;
}
