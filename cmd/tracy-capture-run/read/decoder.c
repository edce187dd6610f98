#include "cmd/tracy-capture-run/read/decoder.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/message.h"

enum {
	TRACKS_MAX = 1 << 18,
	OPEN_ZONES_MAX = 1 << 20,
	EDGE_GAP = 3, /* in nanoseconds; a viewer may round two away */
};

static bool check_memory(struct decoder *d, bool allocated)
{
	if (!allocated && !d->recording->failed)
		d->recording->failed = fail_memory();
	return allocated;
}

static bool check_limit(struct decoder *d, size_t count, size_t limit,
			const char *what)
{
	if (count >= limit && !d->recording->failed)
		d->recording->failed = fail("%s has over %zu %s",
					    d->recording->path, limit, what);
	return count < limit;
}

/*
 * Track 0 belongs to no thread, and stands in for a track that cannot be added.
 */
static uint32_t find_track(struct decoder *d, enum query kind, uint64_t key)
{
	const uint32_t next = (uint32_t)d->tracks.count;
	const uint32_t known = hash_get(&d->track_index[kind], key);

	if (known)
		return known;
	if (!check_limit(d, next, TRACKS_MAX,
			 "threads, fibers and sets of frames"))
		return 0;

	const bool added =
		array_push(&d->tracks, (struct track){ kind, key }) &&
		hash_set(&d->track_index[kind], key, next);

	return check_memory(d, added) ? next : 0;
}

/*
 * Convert to nanoseconds. The result is never negative, and the sum of two
 * results cannot overflow.
 */
static int64_t to_time(struct decoder *d, uint64_t ticks)
{
	const struct welcome *welcome = &d->recording->welcome;
	const double ns = (double)(int64_t)(ticks - welcome->start) *
			  welcome->ns_per_tick;
	const int64_t time = ns < 0 || ns > 0x1p61 ? 0 : (int64_t)ns;

	if (time > d->last_time)
		d->last_time = time;
	return time;
}

struct decoder *decoder_open(struct recording *recording, bool for_timeline)
{
	struct decoder *d = calloc(1, sizeof *d);

	if (!d) {
		fail_memory();
		return NULL;
	}
	d->recording = recording;
	d->for_timeline = for_timeline;
	d->first_time = to_time(d, recording->welcome.first_tick);
	if (check_memory(
		    d, array_push(&d->tracks, (struct track){ QUERY_THREAD }) &&
			       sites_open(&d->sites)) &&
	    (!for_timeline || !answers_collect(&d->answers, recording)))
		return d;
	decoder_close(d);
	return NULL;
}

static void free_annotations(struct annotations *annotations)
{
	if (!annotations)
		return;
	free(annotations->name);
	free(annotations->text);
	free(annotations);
}

void decoder_close(struct decoder *d)
{
	for (size_t i = 0; i < d->tracks.count; i++) {
		struct track *track = &d->tracks.list[i];

		while (track->stack.count)
			free_annotations(track->stack.list[--track->stack.count]
						 .annotations);
		free(track->stack.list);
	}
	for (size_t i = 0; i < QUERIES; i++)
		hash_free(&d->track_index[i]);
	free_annotations(d->last_annotations);
	free(d->tracks.list);
	sites_free(&d->sites);
	answers_free(&d->answers);
	free(d);
}

static uint32_t current_track(const struct decoder *d)
{
	const uint32_t fiber = d->tracks.list[d->thread].fiber;

	return fiber ? fiber : d->thread;
}

/*
 * A trace viewer infers nesting from times alone, and a coarse timer, as on
 * ARM, can give a zone and its child the same times. For a timeline, keep the
 * starts and ends on a track at least EDGE_GAP apart.
 */
static int64_t separate_edge(const struct decoder *d, struct track *track,
			     int64_t time)
{
	if (d->for_timeline && time < track->next_edge)
		time = track->next_edge;
	track->next_edge = time + EDGE_GAP;
	return time;
}

static void begin_zone(struct decoder *d, uint32_t site)
{
	struct track *track = &d->tracks.list[current_track(d)];
	const struct open_zone zone = {
		site, separate_edge(d, track, to_time(d, d->ticks))
	};

	if (check_limit(d, d->open_zones, OPEN_ZONES_MAX,
			"zones open at once") &&
	    check_memory(d,
			 !d->sites.failed && array_push(&track->stack, zone)))
		d->open_zones++;
}

static bool end_zone(struct decoder *d, uint32_t number, int64_t end,
		     struct tracy_event *event)
{
	struct track *track = &d->tracks.list[number];

	if (!track->stack.count) {
		d->unmatched_ends++;
		return false;
	}
	end = separate_edge(d, track, end);

	struct open_zone *zone = &track->stack.list[--track->stack.count];
	const int64_t length = end > zone->start ? end - zone->start : 0;

	event->kind = TRACY_EVENT_ZONE;
	event->track = number;
	event->start = zone->start;
	event->end = zone->start + length;
	event->site = zone->site;
	event->self =
		length > zone->in_children ? length - zone->in_children : 0;
	event->annotations = d->last_annotations = zone->annotations;
	event->unfinished = d->has_ended;
	if (track->stack.count && zone[-1].in_children < INT64_MAX - length)
		zone[-1].in_children += length;
	d->open_zones--;
	return true;
}

/* Join a zone's texts with newlines, until they reach 64 KiB. */
static void append_text(struct decoder *d, char **text)
{
	const size_t length = *text ? strlen(*text) : 0;
	char *longer = length < UINT16_MAX
			       ? realloc(*text, length + strlen(d->text) + 2)
			       : NULL;

	if (!longer)
		return;
	stpcpy(stpcpy(longer + length, length ? "\n" : ""), d->text);
	*text = longer;
}

static void annotate_zone(struct decoder *d, const struct item *item)
{
	const struct track *track = &d->tracks.list[current_track(d)];

	if (!d->for_timeline || !track->stack.count)
		return;

	struct annotations **at =
		&track->stack.list[track->stack.count - 1].annotations;

	if (!*at) {
		*at = malloc(sizeof **at);
		if (!check_memory(d, *at))
			return;
		**at = (struct annotations){ .value = NAN };
	}
	if (item->type->role == ROLE_ZONE_VALUE) {
		(*at)->value = (double)read64(item->bytes + AT_FIRST);
	} else if (item->type->role == ROLE_ZONE_TEXT) {
		append_text(d, &(*at)->text);
	} else {
		free((*at)->name);
		(*at)->name = strdup(d->text);
	}
}

/* A timeline keeps each zone's name whole; a report groups zones by it. */
static void rename_zone(struct decoder *d, const struct item *item)
{
	const struct track *track = &d->tracks.list[current_track(d)];

	if (d->for_timeline) {
		annotate_zone(d, item);
	} else if (track->stack.count) {
		uint32_t *site =
			&track->stack.list[track->stack.count - 1].site;

		*site = sites_rename(&d->sites, *site, d->text);
		check_memory(d, !d->sites.failed);
	}
}

/* A mark ends one frame and starts the next. */
static bool decode_frame_mark(struct decoder *d, const struct item *item,
			      struct tracy_event *event)
{
	const enum role role = item->type->role;
	const uint32_t number =
		find_track(d, QUERY_FRAME_SET, item_pointer(item));
	struct track *set = &d->tracks.list[number];

	*event = (struct tracy_event){
		TRACY_EVENT_FRAME, number, set->frame_start,
		to_time(d, read64(item->bytes + AT_FIRST))
	};

	const bool is_whole = set->in_frame && role != ROLE_FRAME_START &&
			      event->end >= event->start;

	/* Tracy counts the time before the first FrameMark as frame 1. */
	event->key = set->frames +
		     (set->key ? 0 : 1 + d->recording->welcome.earlier_frames);
	if (is_whole && (!d->main_frames || !set->key))
		d->main_frames = number;
	set->frames += role != ROLE_FRAME_END;
	set->in_frame = role != ROLE_FRAME_END;
	set->frame_start = event->end;
	return is_whole;
}

static const char *name_of(const struct decoder *d, const struct item *item)
{
	const char *name = answers_name(&d->answers, item->type->query,
					item_pointer(item));

	return name ? name : UNNAMED;
}

static bool decode_plot(struct decoder *d, const struct item *item,
			struct tracy_event *event)
{
	*event = (struct tracy_event){ TRACY_EVENT_PLOT,
				       .start = to_time(d, d->ticks),
				       .text = name_of(d, item) };
	event->value = item_plot_value(item);
	return isfinite(event->value);
}

static bool decode_message(struct decoder *d, const struct item *item,
			   struct tracy_event *event)
{
	const bool is_crash = item->type->role == ROLE_CRASH_REPORT;

	*event = (struct tracy_event){
		is_crash ? TRACY_EVENT_CRASH : TRACY_EVENT_MESSAGE,
		current_track(d), to_time(d, read64(item->bytes + AT_FIRST)),
		.text = item->type->query ? name_of(d, item) : d->text
	};
	if (is_crash)
		d->crash = item_pointer(item);
	return true;
}

static void switch_fiber(struct decoder *d, const struct item *item)
{
	const uint32_t fiber =
		item->type->query
			? find_track(d, QUERY_FIBER, item_pointer(item))
			: 0;
	const uint32_t thread = find_track(
		d, QUERY_THREAD, read32(item->bytes + item->type->thread_at));

	d->tracks.list[thread].fiber = fiber;
}

static void note_prefix(struct decoder *d, const struct item *item)
{
	const struct tail tail = item_tail(item);

	if (item->type->role == ROLE_TEXT)
		*(char *)mempcpy(d->text, tail.bytes, tail.size) = '\0';
	else if (item->type->role == ROLE_DYNAMIC_LOCATION)
		d->dynamic_site = sites_find_dynamic(&d->sites, tail);
	if (!d->for_timeline)
		answers_note(&d->answers, d->recording, item);
}

/* Returns true if the item completes an event. */
static bool decode_item(struct decoder *d, const struct item *item,
			struct tracy_event *event)
{
	const enum role role = item->type->role;

	d->counts[role]++;
	if (item->type->delta_size && item->type->clock == TIME_THREAD)
		d->ticks += item_delta(item);
	switch (role) {
	case ROLE_THREAD:
		d->thread = find_track(d, QUERY_THREAD,
				       read32(item->bytes + AT_FIRST));
		d->ticks = 0;
		return false;
	case ROLE_ZONE:
		begin_zone(d, sites_find(&d->sites, item_pointer(item)));
		return false;
	case ROLE_DYNAMIC_ZONE:
		begin_zone(d, d->dynamic_site);
		return false;
	case ROLE_ZONE_END:
		return end_zone(d, current_track(d), to_time(d, d->ticks),
				event);
	case ROLE_CLOCK:
		to_time(d, read64(item->bytes + AT_FIRST));
		return false;
	case ROLE_ZONE_NAME:
		rename_zone(d, item);
		return false;
	case ROLE_ZONE_TEXT:
	case ROLE_ZONE_VALUE:
		annotate_zone(d, item);
		return false;
	case ROLE_FRAME_MARK:
	case ROLE_FRAME_START:
	case ROLE_FRAME_END:
		return decode_frame_mark(d, item, event);
	case ROLE_PLOT_INTEGER:
	case ROLE_PLOT_FLOAT:
	case ROLE_PLOT_DOUBLE:
		return decode_plot(d, item, event);
	case ROLE_MESSAGE:
	case ROLE_CRASH_REPORT:
		return decode_message(d, item, event);
	case ROLE_FIBER_ENTER:
	case ROLE_FIBER_LEAVE:
		switch_fiber(d, item);
		return false;
	default:
		if (role >= FIRST_PREFIX)
			note_prefix(d, item);
		return false;
	}
}

static bool end_an_open_zone(struct decoder *d, struct tracy_event *event)
{
	d->has_ended = true;
	for (; d->unwound < d->tracks.count; d->unwound++)
		if (d->tracks.list[d->unwound].stack.count)
			return end_zone(d, (uint32_t)d->unwound, d->last_time,
					event);
	return false;
}

bool decoder_next(struct decoder *d, struct tracy_event *event)
{
	bool found = false;

	free_annotations(d->last_annotations);
	d->last_annotations = NULL;
	for (struct item item;
	     !found && !d->has_ended && recording_next(d->recording, &item);)
		found = decode_item(d, &item, event);
	if (d->recording->failed || (!found && !end_an_open_zone(d, event)))
		return false;
	d->tracks.list[event->track].is_used |= event->kind != TRACY_EVENT_PLOT;
	return true;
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
	return answers_name(&d->answers, track->kind, track->key);
}
