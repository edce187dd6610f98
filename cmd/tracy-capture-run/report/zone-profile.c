#include "cmd/tracy-capture-run/report/zone-profile.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	/* A recording gets as many periods as give about so many samples. */
	SAMPLES_WANTED = 1 << 19,
	SAMPLES_MAX = 1 << 22, /* past so many, a stack's samples are merged */
	PERIODS_MIN = 16,
	PERIODS_MAX = 1 << 13,
	MARKS_MAX = 1 << 14,
	FIRST_FIBER_TID = 1 << 30,
};

/* The latest sample of one path on one track. */
struct latest_sample {
	uint32_t sample; /* its place in the profile, plus 1 */
	uint32_t period;
};

static const struct profile_kind kinds[] = {
	{ "zone", "Zone", 0xf2c078, true },
};

const struct profile_type zone_profile_type = { kinds, LENGTH(kinds),
						.has_spans = true,
						.function_noun = "zone" };

static void add_edge(struct zone_profile *z, int64_t time)
{
	const struct recording *r = z->decoder->recording;

	if (time >= r->from && time <= r->to)
		z->profile.failed |= !array_push(&z->edges, time);
}

/* A frame's edges bound periods, so choosing its mark gives exact figures. */
static void mark_frame(struct zone_profile *z, struct frame_time time,
		       const char *label, bool has_edges)
{
	const int64_t end = time.start + (int64_t)time.length;

	profile_add_mark(&z->profile,
			 (struct profile_mark){
				 z->offset + time.start, z->offset + end,
				 profile_intern_string(&z->profile, label),
				 ALL_THREADS, !strcmp(label, "Frame") });
	if (has_edges) {
		add_edge(z, time.start);
		add_edge(z, end);
	}
}

static void add_periods(struct zone_profile *z, const struct slow_frames *slow)
{
	const struct decoder *d = z->decoder;
	const int64_t start = decoder_start(d), end = decoder_end(d);
	const size_t frames = slow->set ? slow->set->times.count : 0;
	size_t periods =
		SAMPLES_WANTED / (d->sites.all.count + d->tracks.count);
	char label[32];

	periods = periods < PERIODS_MIN	  ? PERIODS_MIN
		  : periods > PERIODS_MAX ? PERIODS_MAX
					  : periods;
	for (size_t i = 1; i < periods; i++)
		add_edge(z,
			 start + (end - start) / (int64_t)periods * (int64_t)i);
	for (size_t i = 0; i < frames && frames <= MARKS_MAX; i++)
		mark_frame(z, slow->set->times.list[i], "Frame",
			   frames <= periods);
	for (size_t i = 0; slow->set && i < slow->count; i++) {
		snprintf(label, sizeof label, "Slow frame %" PRIu64,
			 slow->set->worst[i].number);
		mark_frame(z, slow->set->worst[i].time, label, true);
	}
}

static int by_time(const void *first, const void *second)
{
	return ORDER(*(const int64_t *)first, *(const int64_t *)second);
}

void zone_profile_begin(struct zone_profile *z, const struct decoder *decoder,
			const struct slow_frames *slow)
{
	const struct recording *r = decoder->recording;

	z->decoder = decoder;
	z->process = profile_add_process(&z->profile, r->welcome.pid,
					 r->welcome.program);
	z->offset = z->next_offset;
	z->next_offset =
		earlier_of(z->offset + decoder_end(decoder), INT64_C(1) << 61);
	z->edges.count = z->stacks.count = z->latest.count = z->period = 0;
	hash_free(&z->latest.index);
	add_edge(z, r->from);
	add_edge(z, r->to);
	if (z->keeps_times)
		add_periods(z, slow);
	array_sort(&z->edges, by_time);
	z->profile.failed |= !array_push(&z->stacks, 0);
}

/* A path has a higher number than the path around it. */
static uint32_t stack_of(struct zone_profile *z, uint32_t number)
{
	struct profile *p = &z->profile;

	while (z->stacks.count <= number && !p->failed) {
		const struct zone_path *path =
			&z->decoder->sites.paths.list[z->stacks.count];
		const struct source_location at =
			decoder_location(z->decoder, path->site);
		const uint32_t function = profile_intern_function(
			p, (struct profile_function){
				   profile_intern_string(p, at.name),
				   profile_intern_string(p, at.file ? at.file
								    : ""),
				   at.line });
		const uint32_t stack = profile_intern_stack(
			p, z->stacks.list[path->outer],
			profile_intern_frame(p, function, at.line));

		p->failed |= !array_push(&z->stacks, stack);
	}
	return p->failed ? 0 : z->stacks.list[number];
}

static uint32_t intern_thread(struct zone_profile *z, uint32_t number)
{
	const struct track *track = &z->decoder->tracks.list[number];

	return profile_intern_thread(&z->profile, z->process,
				     track->kind == QUERY_THREAD
					     ? (uint32_t)track->key
					     : FIRST_FIBER_TID + number,
				     decoder_track_name(z->decoder, number));
}

static void add_span(struct zone_profile *z, const struct tracy_event *event,
		     int64_t start, int64_t end)
{
	struct profile *p = &z->profile;
	struct latest_sample *latest =
		rows_find(&z->latest, key_of_pair(event->track, event->path));
	const uint64_t weight = (uint64_t)(end - start);

	p->failed |= !latest;
	if (p->failed)
		return;
	if (latest->sample &&
	    (latest->period == z->period || p->samples.count >= SAMPLES_MAX)) {
		p->samples.list[latest->sample - 1].weight += weight;
		p->weight += weight;
		return;
	}
	profile_append_sample(
		p, (struct profile_sample){ z->offset + start, weight,
					    intern_thread(z, event->track),
					    stack_of(z, event->path) });
	*latest = (struct latest_sample){ (uint32_t)p->samples.count,
					  (uint32_t)z->period };
}

void zone_profile_add(struct zone_profile *z, const struct tracy_event *event)
{
	const struct recording *r = z->decoder->recording;
	const int64_t *const edges = z->edges.list;
	const int64_t end = earlier_of(event->end, r->to);
	int64_t start = event->start > r->from ? event->start : r->from;

	while (start < end && event->path && !z->profile.failed) {
		while (start < edges[z->period])
			z->period--;
		while (start >= edges[z->period + 1])
			z->period++;

		const int64_t stop = earlier_of(end, edges[z->period + 1]);

		add_span(z, event, start, stop);
		start = stop;
	}
}

void zone_profile_free(struct zone_profile *z)
{
	profile_destroy(&z->profile);
	free(z->edges.list);
	free(z->stacks.list);
	rows_free(&z->latest);
}
