#include "cmd/tracy-capture-run/report/frames.h"

#include "lib/base/hash.h"
#include "lib/base/stats.h"

enum {
	TIMES_MAX = 1 << 20,
};

static void rank_frame(struct frame_stats *set, struct numbered_frame frame)
{
	size_t i = WORST_FRAMES;

	for (; i && set->worst[i - 1].time.length < frame.time.length; i--)
		if (i < WORST_FRAMES)
			set->worst[i] = set->worst[i - 1];
	if (i < WORST_FRAMES)
		set->worst[i] = frame;
}

bool frames_add(struct frame_stats *set, const struct tracy_event *event)
{
	const struct frame_time time = {
		event->start, (uint64_t)(event->end - event->start)
	};
	const uint64_t hash = set->count++ * GOLDEN_RATIO;

	set->total += time.length;
	rank_frame(set, (struct numbered_frame){ time, event->key });
	/*
	 * Sample by a hash of the frame's number, because a fixed stride could
	 * keep hitting or missing a periodic slow frame.
	 */
	if (set->halvings && hash >> (64 - set->halvings))
		return true;
	if (set->times.count == TIMES_MAX) {
		set->times.count = 0;
		set->halvings++;
		for (uint64_t i = 0; i < TIMES_MAX; i++)
			if (i * GOLDEN_RATIO >> 63)
				set->times.list[set->times.count++] =
					set->times.list[i];
	}
	return array_push(&set->times, time);
}

static int by_length(const void *first, const void *second)
{
	const struct frame_time *a = first, *b = second;

	return a->length != b->length ? ORDER(a->length, b->length)
				      : ORDER(a->start, b->start);
}

void frames_finish(struct frame_stats *set)
{
	array_sort(&set->times, by_length);
}

uint64_t frame_percentile(const struct frame_stats *set, unsigned percent)
{
	return set->times.list[stats_percentile_rank(set->times.count, percent)]
		.length;
}
