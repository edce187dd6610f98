#include "cmd/tracy-capture-run/report/stats.h"

#include <stdlib.h>

#include "lib/base/message.h"

HOT void add_length(struct zone_stats *zone, int64_t length)
{
	zone->count++;
	zone->total += (uint64_t)length;
	zone->squares += (double)length * (double)length;
	if ((uint64_t)length > zone->longest)
		zone->longest = (uint64_t)length;
	if (!length)
		zone->empty++;
	else if ((uint64_t)length <= zone->shortest - 1)
		zone->shortest = (uint64_t)length;
}

static bool add_zone(struct tracy_stats *stats, const struct tracy_event *event)
{
	struct zone_stats *zone = &stats->zones.list[event->site];
	const int64_t length = event->end - event->start;

	if (event->unfinished) {
		zone->unfinished++;
		return array_push(&stats->unfinished,
				  (struct unfinished_zone){ event->track,
							    event->site,
							    (uint64_t)length });
	}
	stats->zone_count++;
	stats->tracks.list[event->track].zones++;
	zone->self += (uint64_t)event->self;
	add_length(zone, length);
	return true;
}

static bool add_gpu_zone(struct tracy_stats *stats,
			 const struct tracy_event *event)
{
	const uint64_t context =
		stats->decoder->tracks.list[event->track].key >> 32;
	struct zone_stats *zone = rows_find(
		&stats->gpu_zones, key_of_pair((uint32_t)context, event->site));

	if (!zone)
		return false;
	zone->site = event->site;
	zone->track = event->track;
	add_length(zone, event->end - event->start);
	return true;
}

static bool add_frame(struct track_stats *set, const struct tracy_event *event)
{
	return (set->frames ||
		(set->frames = calloc(1, sizeof *set->frames))) &&
	       frames_add(set->frames, event);
}

HOT bool grow_tables(struct tracy_stats *stats)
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

static bool add_event(struct tracy_stats *stats,
		      const struct tracy_event *event)
{
	if (event->kind == TRACY_EVENT_ZONE)
		return add_zone(stats, event);
	switch (event->kind) {
	case TRACY_EVENT_FRAME:
		return add_frame(&stats->tracks.list[event->track], event);
	case TRACY_EVENT_GPU_ZONE:
		return add_gpu_zone(stats, event);
	case TRACY_EVENT_PLOT:
		return log_add_plot(&stats->log, event);
	case TRACY_EVENT_MESSAGE:
		return log_add_message(&stats->log, event);
	case TRACY_EVENT_LOCK_WAIT:
	case TRACY_EVENT_LOCK_HOLD:
	case TRACY_EVENT_LOCK_BLOCK:
		return lock_stats_add(&stats->locks, event);
	default:
		return true;
	}
}

static int by_total(const void *first, const void *second)
{
	const struct zone_stats *a = first, *b = second;

	return a->total != b->total ? ORDER(b->total, a->total)
				    : ORDER(a->site, b->site);
}

static bool sum_events(struct tracy_stats *stats)
{
	struct decoder *d = stats->decoder;

	for (struct tracy_event event; decoder_next(d, &event);)
		if (!grow_tables(stats) || !add_event(stats, &event))
			return false;
	if (!grow_tables(stats))
		return false;
	array_sort(&stats->zones, by_total);
	array_sort(&stats->gpu_zones, by_total);
	lock_stats_finish(&stats->locks);
	for (size_t i = 0; i < stats->tracks.count; i++)
		if (stats->tracks.list[i].frames)
			frames_finish(stats->tracks.list[i].frames);
	if (stats->tracks.list[d->main_frames].frames)
		slow_frames_choose(&stats->slow,
				   stats->tracks.list[d->main_frames].frames);
	return log_finish(&stats->log, d) && memory_begin(&stats->memory, d);
}

/*
 * Frames and allocations arrive out of step with the zones of their time, so
 * finding those zones takes a second pass.
 */
static bool sum_self_times(struct tracy_stats *stats,
			   struct zone_profile *profile)
{
	struct decoder *d = stats->decoder;
	const size_t tracks = d->tracks.count;

	if (profile)
		zone_profile_begin(profile, d, &stats->slow);
	decoder_rewind(d, profile ? FOR_PATHS : FOR_SELF_TIMES);
	/* A file that is still being written may have gained tracks. */
	for (struct tracy_event event; decoder_next(d, &event);) {
		if (event.track >= tracks)
			continue;
		if ((stats->slow.count &&
		     !slow_frames_add(&stats->slow, &event)) ||
		    (stats->memory.waiting &&
		     !memory_add(&stats->memory, &event)))
			return false;
		if (profile)
			zone_profile_add(profile, &event);
	}
	return true;
}

int tracy_stats_collect(struct tracy_stats *stats, struct recording *recording,
			struct zone_profile *profile)
{
	*stats = (struct tracy_stats){ decoder_open(recording, FOR_TOTALS) };
	if (!stats->decoder)
		return STATUS_FAILURE;
	if (!sum_events(stats))
		return fail_memory();
	if (recording->failed)
		return STATUS_FAILURE;
	recording_warn(recording);
	decoder_warn(stats->decoder);
	if (((profile || stats->slow.count || stats->memory.waiting) &&
	     !sum_self_times(stats, profile)) ||
	    !memory_finish(&stats->memory))
		return fail_memory();
	return recording->failed;
}

void tracy_stats_free(struct tracy_stats *stats)
{
	for (size_t i = 0; i < stats->tracks.count; i++) {
		if (stats->tracks.list[i].frames)
			free(stats->tracks.list[i].frames->times.list);
		free(stats->tracks.list[i].frames);
	}
	free(stats->tracks.list);
	free(stats->zones.list);
	free(stats->unfinished.list);
	rows_free(&stats->gpu_zones);
	rows_free(&stats->slow.zones);
	rows_free(&stats->locks.locks);
	rows_free(&stats->locks.blocks);
	memory_free(&stats->memory);
	log_free(&stats->log);
	if (stats->decoder)
		decoder_close(stats->decoder);
}
