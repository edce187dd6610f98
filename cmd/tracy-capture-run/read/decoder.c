#include "cmd/tracy-capture-run/read/decoder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/tracy-capture-run/read/other-items.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"

enum {
	OPEN_ZONES_MAX = 1 << 20,
	EDGE_GAP = 3, /* in nanoseconds; a viewer may round two away */
};

struct decoder *decoder_open(struct recording *recording,
			     enum decoder_mode mode)
{
	struct decoder *d = calloc(1, sizeof *d);

	if (!d) {
		fail_memory();
		return NULL;
	}
	d->recording = recording;
	d->mode = mode;
	d->gpu.edge_gap = mode == FOR_TIMELINE ? EDGE_GAP : 0;
	d->is_in_range = !recording->from;
	d->first_time = note_time(d, recording->welcome.first_tick);
	if (check_memory(
		    d, array_push(&d->tracks, (struct track){ QUERY_THREAD }) &&
			       sites_open(&d->sites)) &&
	    (mode != FOR_TIMELINE || !answers_collect(&d->answers, recording)))
		return d;
	decoder_close(d);
	return NULL;
}

void decoder_rewind(struct decoder *d, enum decoder_mode mode)
{
	recording_rewind(d->recording);
	tracks_rewind(&d->tracks);
	d->mode = mode;
	d->thread = d->dynamic_site = 0;
	d->ticks[TIME_THREAD] = d->open_zones = d->unwound = 0;
	d->has_ended = false;
}

void decoder_close(struct decoder *d)
{
	annotations_free(d->last_annotations);
	free(d->queue.events.list);
	tracks_free(&d->tracks);
	sites_free(&d->sites);
	callstacks_free(&d->callstacks);
	locks_free(&d->locks);
	heap_free(&d->heap);
	gpu_free(&d->gpu);
	answers_free(&d->answers);
	free(d);
}

/* Whether the event touches the range. A mode may cut it to fit. */
HOT bool fit_range(const struct decoder *d, struct tracy_event *event)
{
	const int64_t from = d->recording->from, to = d->recording->to;

	if (event->start >= from && event->end <= to)
		return true;
	if (event->end <= from || event->start >= to)
		return false;
	if (d->mode == FOR_TOTALS && event->kind != TRACY_EVENT_FRAME) {
		event->start = event->start < from ? from : event->start;
		event->end = event->end > to ? to : event->end;
	}
	return true;
}

/*
 * Move a track on to the start or end of a zone, and describe in the event the
 * time since the last such edge.
 *
 * A trace viewer infers nesting from times alone, and a coarse timer, as on
 * ARM, can give a zone and its child the same times. For a timeline, keep the
 * edges on a track at least EDGE_GAP apart.
 */
HOT struct track *pass_edge(struct decoder *d, uint32_t number, int64_t time,
			    struct tracy_event *event)
{
	struct track *track = &d->tracks.list[number];

	if (d->mode == FOR_TIMELINE && time < track->last_edge + EDGE_GAP)
		time = track->last_edge + EDGE_GAP;
	event->kind = TRACY_EVENT_SELF_TIME;
	event->track = number;
	event->start = track->last_edge;
	event->end = track->last_edge = time;
	if (!track->stack.count)
		return track;

	struct open_zone *zone = &track->stack.list[track->stack.count - 1];

	if (d->mode == FOR_PATHS && !zone->path)
		zone->path = sites_find_path(
			&d->sites, track->stack.count > 1 ? zone[-1].path : 0,
			zone->site);
	event->site = zone->site;
	event->path = zone->path;
	return track;
}

/* With -Os a compound literal is zeroed by rep stos, which is slow to start. */
HOT void open_zone(struct open_zone *zone, uint32_t site, int64_t start)
{
	zone->site = site;
	zone->path = 0;
	zone->start = start;
	zone->in_children = 0;
	zone->annotations = NULL;
}

HOT bool begin_zone(struct decoder *d, uint32_t site, struct tracy_event *event)
{
	struct track *track =
		pass_edge(d, track_of(d, d->thread),
			  note_time(d, d->ticks[TIME_THREAD]), event);

	if (d->open_zones++ == OPEN_ZONES_MAX)
		d->recording->failed = fail("%s has over %d zones open at once",
					    d->recording->path, OPEN_ZONES_MAX);
	else if (d->sites.failed || !array_reserve(&track->stack, 1))
		check_memory(d, false);
	else
		open_zone(&track->stack.list[track->stack.count++], site,
			  event->end);
	return d->recording->failed ||
	       (d->mode >= FOR_SELF_TIMES && track->stack.count > 1 &&
		event->end > event->start);
}

HOT bool end_zone(struct decoder *d, uint32_t number, int64_t end,
		  struct tracy_event *event)
{
	if (!d->tracks.list[number].stack.count) {
		d->unmatched_ends += d->mode < FOR_SELF_TIMES;
		return false;
	}

	struct track *track = pass_edge(d, number, end, event);
	struct open_zone *zone = &track->stack.list[--track->stack.count];

	d->open_zones--;
	if (d->mode >= FOR_SELF_TIMES)
		return event->end > event->start;
	if (zone->annotations)
		d->open_text -= annotations_text_size(zone->annotations);
	event->kind = TRACY_EVENT_ZONE;
	event->start = zone->start;
	event->end = event->end > zone->start ? event->end : zone->start;
	if (!fit_range(d, event)) {
		annotations_free(zone->annotations);
		return false;
	}

	const int64_t length = event->end - event->start;

	event->self =
		length > zone->in_children ? length - zone->in_children : 0;
	event->annotations = d->last_annotations = zone->annotations;
	event->unfinished = d->has_ended;
	if (track->stack.count && zone[-1].in_children < INT64_MAX - length)
		zone[-1].in_children += length;
	track->is_used = true;
	return true;
}

static void keep_annotation(struct decoder *d, struct annotations **at,
			    const struct item *item)
{
	if (d->open_text >= OPEN_TEXT_MAX &&
	    item->type->role != ROLE_ZONE_VALUE) {
		d->omitted_texts++;
		return;
	}
	d->open_text -= annotations_text_size(*at);
	check_memory(d, annotations_add(at, item, d->text));
	d->open_text += annotations_text_size(*at);
}

/* A timeline keeps each zone's name whole; a report groups zones by it. */
static void annotate_zone(struct decoder *d, const struct item *item)
{
	const struct track *track = &d->tracks.list[track_of(d, d->thread)];

	if (!track->stack.count)
		return;

	struct open_zone *zone = &track->stack.list[track->stack.count - 1];

	if (d->mode == FOR_TIMELINE) {
		keep_annotation(d, &zone->annotations, item);
	} else if (item->type->role == ROLE_ZONE_NAME) {
		zone->site = sites_rename(&d->sites, zone->site, d->text);
		zone->path = 0;
		check_memory(d, !d->sites.failed);
	}
}

static void switch_fiber(struct decoder *d, const struct item *item)
{
	const uint32_t fiber =
		item->type->query
			? find_track(d, QUERY_FIBER, item_pointer(item))
			: 0;
	const uint32_t thread = thread_of(d, item);

	d->tracks.list[thread].fiber = fiber;
}

static bool take_queued(struct decoder *d, struct tracy_event *event)
{
	struct event_queue *queue = &d->queue;

	while (queue->taken < queue->events.count) {
		*event = queue->events.list[queue->taken++];
		if (fit_range(d, event)) {
			d->tracks.list[event->track].is_used |=
				event->kind != TRACY_EVENT_PLOT &&
				event->kind != TRACY_EVENT_MEMORY;
			return true;
		}
	}
	queue->taken = queue->events.count = 0;
	return false;
}

HOT uint32_t find_site(struct decoder *d, uint64_t pointer)
{
	struct recent_site *recent =
		&d->recent_sites[pointer / 32 % LENGTH(d->recent_sites)];

	if (recent->pointer != pointer || !recent->site)
		*recent = (struct recent_site){ pointer, sites_find(&d->sites,
								    pointer) };
	return recent->site;
}

/*
 * Decode the starts and ends of zones, which are most of any large recording,
 * up to an event or an item of another kind. Returns as decode_item() does.
 */
static bool decode_zones(struct decoder *d, struct tracy_event *event)
{
	struct stream *const stream = &d->recording->stream;
	uint8_t *at = stream->next;
	bool found = false;

	while (!found && at < stream->end) {
		const struct item item = { &stream->types[*at], at };
		const enum role role = item.type->role;

		if (item.type->size > stream->end - at)
			break;
		/* A constant step need not wait for the size to be loaded. */
		if (role == ROLE_ZONE_VALIDATION) {
			at += VALIDATION_SIZE;
			continue;
		}
		if (role == ROLE_ZONE || role == ROLE_DYNAMIC_ZONE) {
			d->ticks[TIME_THREAD] += item_delta(&item);
			found = begin_zone(
				d,
				role == ROLE_ZONE
					? find_site(
						  d,
						  read64(at +
							 item.type->pointer_at))
					: d->dynamic_site,
				event);
		} else if (role == ROLE_ZONE_END) {
			d->ticks[TIME_THREAD] += item_delta(&item);
			found = end_zone(d, track_of(d, d->thread),
					 note_time(d, d->ticks[TIME_THREAD]),
					 event);
		} else {
			break;
		}
		at += item.type->size;
	}
	stream->next = at;
	return found;
}

/* Returns true if the item completes an event, or if reading has failed. */
static bool decode_item(struct decoder *d, const struct item *item,
			struct tracy_event *event)
{
	const enum role role = item->type->role;

	if (item->type->delta_size)
		d->ticks[item->type->clock] += item_delta(item);
	switch (role) {
	case ROLE_THREAD:
		d->thread = thread_of(d, item);
		d->ticks[TIME_THREAD] = 0;
		return false;
	case ROLE_ZONE_NAME:
	case ROLE_ZONE_TEXT:
	case ROLE_ZONE_VALUE:
		annotate_zone(d, item);
		return false;
	case ROLE_FIBER_ENTER:
	case ROLE_FIBER_LEAVE:
		switch_fiber(d, item);
		break;
	case ROLE_TEXT:
		*(char *)mempcpy(d->text, item_tail(item).bytes,
				 item_tail(item).size) = '\0';
		break;
	case ROLE_DYNAMIC_LOCATION:
		d->dynamic_site =
			sites_find_dynamic(&d->sites, item_tail(item));
		break;
	default:
		break;
	}
	if (d->mode >= FOR_SELF_TIMES)
		return false;
	decode_other_item(d, item);
	return take_queued(d, event);
}

/* A client stays for half a second after a crash, with the program frozen. */
static int64_t program_end(const struct decoder *d)
{
	return d->crash.reason ? d->crash.time : d->last_time;
}

static void reach_end(struct decoder *d)
{
	d->has_ended = true;
	if (d->mode < FOR_SELF_TIMES)
		locks_finish(&d->locks, program_end(d), &d->queue);
	heap_finish(&d->heap);
	check_memory(d, !d->queue.failed);
	recording_check_range(d->recording, d->first_time, d->last_time);
}

/* The events that were still going on at the end of the recording. */
static bool take_unfinished(struct decoder *d, struct tracy_event *event)
{
	if (!d->has_ended)
		reach_end(d);
	for (; d->unwound < d->tracks.count; d->unwound++)
		while (d->tracks.list[d->unwound].stack.count)
			if (end_zone(d, (uint32_t)d->unwound, program_end(d),
				     event))
				return true;
	return take_queued(d, event);
}

bool decoder_next(struct decoder *d, struct tracy_event *event)
{
	bool found = d->queue.events.count && take_queued(d, event);

	if (d->last_annotations) {
		annotations_free(d->last_annotations);
		d->last_annotations = NULL;
	}
	while (!found && !d->has_ended && !(found = decode_zones(d, event))) {
		struct item item;

		if (stream_next(&d->recording->stream, &item))
			found = decode_item(d, &item, event);
		else if (!recording_next_frame(d->recording))
			break;
	}
	return (found || take_unfinished(d, event)) && !d->recording->failed;
}

void decoder_warn(const struct decoder *d)
{
	const char *program = d->recording->welcome.program;

	if (d->heap.is_full)
		warning_partial(
			"%s had too many live allocations or pools (the limits are 14 million and 32,768), so its later allocations are left out",
			program);
	if (d->locks.is_full)
		warning_partial(
			"%s had over %d locks, or over %d threads at one lock, so some lock events are left out",
			program, LOCKS_MAX, LOCK_USERS_MAX);
	if (d->callstacks.is_full)
		warning_partial(
			"the call stacks of %s take over %d MiB, so the later ones are left out",
			program, CALLSTACKS_BYTES_MAX >> 20);
	if (d->omitted_texts)
		warning_partial(
			"the open zones of %s had over %d MiB of text at once, so the timeline leaves out %" PRIu64
			" text(s)",
			program, OPEN_TEXT_MAX >> 20, d->omitted_texts);
}

int64_t decoder_start(const struct decoder *d)
{
	return d->recording->from > d->first_time ? d->recording->from
						  : d->first_time;
}

int64_t decoder_end(const struct decoder *d)
{
	return earlier_of(d->recording->to, d->last_time);
}

struct source_location decoder_location(const struct decoder *d, uint32_t site)
{
	return sites_location(&d->sites, &d->answers, site);
}

const char *decoder_track_name(const struct decoder *d, uint32_t number)
{
	const struct track *track = &d->tracks.list[number];

	if (track->kind == QUERY_FRAME_SET && !track->key)
		return "Frame";
	if (track->kind == TRACK_GPU)
		return d->gpu.contexts[track->key >> 32].name;
	return answers_name(&d->answers, track->kind, track->key);
}
