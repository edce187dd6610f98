#include "cmd/tracy-capture-run/report/stats.h"

#include <stdlib.h>

#include "lib/base/message.h"
#include "lib/base/stats.h"

enum {
	LENGTHS_MAX = 1 << 20,
};

static bool add_zone(struct tracy_stats *stats, const struct tracy_event *event)
{
	struct zone_stats *zone = &stats->zones.list[event->site];
	const uint64_t length = (uint64_t)(event->end - event->start);

	if (event->unfinished) {
		zone->unfinished++;
		return array_push(&stats->unfinished,
				  (struct unfinished_zone){
					  event->track, event->site, length });
	}
	stats->zone_count++;
	stats->tracks.list[event->track].count++;
	zone->count++;
	zone->total += length;
	zone->self += (uint64_t)event->self;
	if (length > zone->longest)
		zone->longest = length;
	return true;
}

static bool add_frame(struct track_stats *set, uint64_t length)
{
	set->total += length;
	if (length > set->longest)
		set->longest = length;
	/*
	 * Sample by a hash of the frame's number, because a fixed stride could
	 * keep hitting or missing a periodic slow frame.
	 */
	if (set->halvings &&
	    set->count * GOLDEN_RATIO >> (64 - set->halvings)) {
		set->count++;
		return true;
	}
	set->count++;
	if (set->lengths.count == LENGTHS_MAX) {
		set->lengths.count = 0;
		set->halvings++;
		for (uint64_t i = 0; i < LENGTHS_MAX; i++)
			if (i * GOLDEN_RATIO >> 63)
				set->lengths.list[set->lengths.count++] =
					set->lengths.list[i];
	}
	return array_push(&set->lengths, length);
}

static bool grow_tables(struct tracy_stats *stats)
{
	while (stats->zones.count < stats->decoder->sites.all.count)
		if (!array_push(&stats->zones,
				(struct zone_stats){
					(uint32_t)stats->zones.count }))
			return false;
	while (stats->tracks.count < stats->decoder->tracks.count)
		if (!array_push(&stats->tracks, (struct track_stats){ 0 }))
			return false;
	return true;
}

static int by_total(const void *first, const void *second)
{
	const struct zone_stats *a = first, *b = second;

	return a->total != b->total ? ORDER(b->total, a->total)
				    : ORDER(a->site, b->site);
}

static int by_length(const void *first, const void *second)
{
	return ORDER(*(const uint64_t *)first, *(const uint64_t *)second);
}

int tracy_stats_collect(struct tracy_stats *stats, struct recording *recording)
{
	*stats = (struct tracy_stats){ decoder_open(recording, false) };
	if (!stats->decoder)
		return STATUS_FAILURE;
	for (struct tracy_event event; decoder_next(stats->decoder, &event);) {
		if (!grow_tables(stats) ||
		    (event.kind == TRACY_EVENT_FRAME &&
		     !add_frame(&stats->tracks.list[event.track],
				(uint64_t)(event.end - event.start))))
			return fail_memory();
		if (event.kind == TRACY_EVENT_ZONE && !add_zone(stats, &event))
			return fail_memory();
	}
	array_sort(&stats->zones, by_total);
	for (size_t i = 0; i < stats->tracks.count; i++)
		array_sort(&stats->tracks.list[i].lengths, by_length);
	recording_warn(recording);
	return recording->failed;
}

void tracy_stats_free(struct tracy_stats *stats)
{
	for (size_t i = 0; i < stats->tracks.count; i++)
		free(stats->tracks.list[i].lengths.list);
	free(stats->tracks.list);
	free(stats->zones.list);
	free(stats->unfinished.list);
	if (stats->decoder)
		decoder_close(stats->decoder);
}

uint64_t frame_percentile(const struct track_stats *frames, unsigned percent)
{
	return frames->lengths
		.list[stats_percentile_rank(frames->lengths.count, percent)];
}
