#include "cmd/tracy-capture-run/report/stats.h"

#include <stdlib.h>

#include "lib/base/message.h"

enum {
	LENGTHS_MAX = 1 << 20,
};

static bool add_zone(struct figures *f, const struct happening *h)
{
	struct zone_figures *zone = &f->zones.list[h->site];
	const uint64_t length = (uint64_t)(h->end - h->start);

	if (h->unfinished) {
		zone->unfinished++;
		return array_push(
			&f->unfinished,
			(struct unfinished_zone){ h->track, h->site, length });
	}
	f->zone_count++;
	f->tracks.list[h->track].count++;
	zone->count++;
	zone->total += length;
	zone->self += (uint64_t)h->self;
	if (length > zone->longest)
		zone->longest = length;
	return true;
}

static bool add_frame(struct track_figures *set, uint64_t length)
{
	set->total += length;
	if (length > set->longest)
		set->longest = length;
	/* By a hash: every second frame could be every slow one. */
	if (set->thinnings &&
	    set->count * GOLDEN_RATIO >> (64 - set->thinnings)) {
		set->count++;
		return true;
	}
	set->count++;
	if (set->lengths.count == LENGTHS_MAX) {
		set->lengths.count = 0;
		set->thinnings++;
		for (uint64_t i = 0; i < LENGTHS_MAX; i++)
			if (i * GOLDEN_RATIO >> 63)
				set->lengths.list[set->lengths.count++] =
					set->lengths.list[i];
	}
	return array_push(&set->lengths, length);
}

static bool keep_up(struct figures *f)
{
	while (f->zones.count < f->story->sites.all.count)
		if (!array_push(&f->zones, (struct zone_figures){
						   (uint32_t)f->zones.count }))
			return false;
	while (f->tracks.count < f->story->tracks.count)
		if (!array_push(&f->tracks, (struct track_figures){ 0 }))
			return false;
	return true;
}

static int by_total(const void *first, const void *second)
{
	const struct zone_figures *a = first, *b = second;

	return a->total != b->total ? ORDER(b->total, a->total)
				    : ORDER(a->site, b->site);
}

static int by_length(const void *first, const void *second)
{
	return ORDER(*(const uint64_t *)first, *(const uint64_t *)second);
}

int figures_gather(struct figures *f, struct recording *recording)
{
	*f = (struct figures){ story_open(recording, false) };
	if (!f->story)
		return STATUS_FAILURE;
	for (struct happening h; story_next(f->story, &h);) {
		if (!keep_up(f) || (h.kind == HAPPENED_FRAME &&
				    !add_frame(&f->tracks.list[h.track],
					       (uint64_t)(h.end - h.start))))
			return fail_memory();
		if (h.kind == HAPPENED_ZONE && !add_zone(f, &h))
			return fail_memory();
	}
	array_sort(&f->zones, by_total);
	for (size_t i = 0; i < f->tracks.count; i++)
		array_sort(&f->tracks.list[i].lengths, by_length);
	recording_warn(recording);
	return recording->failed;
}

void figures_free(struct figures *f)
{
	for (size_t i = 0; i < f->tracks.count; i++)
		free(f->tracks.list[i].lengths.list);
	free(f->tracks.list);
	free(f->zones.list);
	free(f->unfinished.list);
	if (f->story)
		story_close(f->story);
}

uint64_t figures_percentile(const struct track_figures *frames,
			    unsigned percent)
{
	return frames->lengths
		.list[(frames->lengths.count * percent - 1) / 100];
}
