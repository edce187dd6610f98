#include "cmd/tracy-capture-run/read/decoder.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/message.h"

enum {
	TRACKS_MAX = 1 << 18,
	OPEN_ZONES_MAX = 1 << 20,
	EDGE_GAP = 3, /* in nanoseconds; a viewer may round two away */
};

static bool has_room(struct story *s, bool room)
{
	if (!room && !s->recording->failed)
		s->recording->failed = fail_memory();
	return room;
}

static bool is_within(struct story *s, size_t count, size_t limit,
		      const char *what)
{
	if (count >= limit && !s->recording->failed)
		s->recording->failed = fail("%s has over %zu %s",
					    s->recording->path, limit, what);
	return count < limit;
}

/* Track 0 is that of no thread, and stands in for any that cannot be made. */
static uint32_t find_track(struct story *s, enum query kind, uint64_t key)
{
	const uint32_t next = (uint32_t)s->tracks.count;
	const uint32_t known = hash_get(&s->track_index[kind], key);

	if (known)
		return known;
	if (!is_within(s, next, TRACKS_MAX,
		       "threads, fibers and sets of frames"))
		return 0;

	const bool added =
		array_push(&s->tracks, (struct track){ kind, key }) &&
		hash_set(&s->track_index[kind], key, next);

	return has_room(s, added) ? next : 0;
}

/* Never negative, and small enough for a sum of two. */
static int64_t to_time(struct story *s, uint64_t ticks)
{
	const struct welcome *welcome = &s->recording->welcome;
	const double ns = (double)(int64_t)(ticks - welcome->start) *
			  welcome->ns_per_tick;
	const int64_t time = ns < 0 || ns > 0x1p61 ? 0 : (int64_t)ns;

	if (time > s->last_time)
		s->last_time = time;
	return time;
}

struct story *story_open(struct recording *recording, bool for_timeline)
{
	struct story *s = calloc(1, sizeof *s);

	if (!s) {
		fail_memory();
		return NULL;
	}
	s->recording = recording;
	s->for_timeline = for_timeline;
	s->first_time = to_time(s, recording->welcome.first_tick);
	if (has_room(s,
		     array_push(&s->tracks, (struct track){ QUERY_THREAD }) &&
			     sites_open(&s->sites)) &&
	    (!for_timeline || !answers_collect(&s->answers, recording)))
		return s;
	story_close(s);
	return NULL;
}

static void free_remarks(struct remarks *remarks)
{
	if (!remarks)
		return;
	free(remarks->name);
	free(remarks->text);
	free(remarks);
}

void story_close(struct story *s)
{
	for (size_t i = 0; i < s->tracks.count; i++) {
		struct track *track = &s->tracks.list[i];

		while (track->stack.count)
			free_remarks(track->stack.list[--track->stack.count]
					     .remarks);
		free(track->stack.list);
	}
	for (size_t i = 0; i < QUERIES; i++)
		hash_free(&s->track_index[i]);
	free_remarks(s->spent);
	free(s->tracks.list);
	sites_free(&s->sites);
	answers_free(&s->answers);
	free(s);
}

static uint64_t read_delta(const struct item *item)
{
	const uint8_t *at = item->bytes + item->type->delta_at;
	const uint64_t bias = item->type->flags & BIASED ? 1 << 16 : 0;

	if (item->type->delta_size == 2)
		return read16(at);
	if (item->type->delta_size == 4)
		return read32(at) + bias;
	return read64(at) + (bias && (int64_t)read64(at) >= 0
				     ? bias + (UINT64_C(1) << 32)
				     : 0);
}

static uint32_t current_track(const struct story *s)
{
	const uint32_t fiber = s->tracks.list[s->thread].fiber;

	return fiber ? fiber : s->thread;
}

/*
 * A viewer tells nesting by times alone, and a coarse timer, as on ARM, gives
 * a zone and its child the same. So on a timeline no two edges meet.
 */
static int64_t place_edge(const struct story *s, struct track *track,
			  int64_t time)
{
	if (s->for_timeline && time < track->next_edge)
		time = track->next_edge;
	track->next_edge = time + EDGE_GAP;
	return time;
}

static void begin_zone(struct story *s, uint32_t site)
{
	struct track *track = &s->tracks.list[current_track(s)];
	const struct open_zone zone = {
		site, place_edge(s, track, to_time(s, s->ticks))
	};

	if (is_within(s, s->open_zones, OPEN_ZONES_MAX, "zones open at once") &&
	    has_room(s, !s->sites.failed && array_push(&track->stack, zone)))
		s->open_zones++;
}

static bool end_zone(struct story *s, uint32_t number, int64_t end,
		     struct happening *h)
{
	struct track *track = &s->tracks.list[number];

	if (!track->stack.count) {
		s->strays++;
		return false;
	}
	end = place_edge(s, track, end);

	struct open_zone *zone = &track->stack.list[--track->stack.count];
	const int64_t length = end > zone->start ? end - zone->start : 0;

	h->kind = HAPPENED_ZONE;
	h->track = number;
	h->start = zone->start;
	h->end = zone->start + length;
	h->site = zone->site;
	h->self = length > zone->in_children ? length - zone->in_children : 0;
	h->remarks = s->spent = zone->remarks;
	h->unfinished = s->has_ended;
	if (track->stack.count && zone[-1].in_children < INT64_MAX - length)
		zone[-1].in_children += length;
	s->open_zones--;
	return true;
}

/* A zone may be given several texts. So much of them is kept. */
static void append_text(struct story *s, char **text)
{
	const size_t length = *text ? strlen(*text) : 0;
	char *longer = length < UINT16_MAX
			       ? realloc(*text, length + strlen(s->text) + 2)
			       : NULL;

	if (!longer)
		return;
	stpcpy(stpcpy(longer + length, length ? "\n" : ""), s->text);
	*text = longer;
}

static void add_remark(struct story *s, const struct item *item)
{
	const struct track *track = &s->tracks.list[current_track(s)];

	if (!s->for_timeline || !track->stack.count)
		return;

	struct remarks **at =
		&track->stack.list[track->stack.count - 1].remarks;

	if (!*at) {
		*at = malloc(sizeof **at);
		if (!has_room(s, *at))
			return;
		**at = (struct remarks){ .value = NAN };
	}
	if (item->type->role == ROLE_ZONE_VALUE) {
		(*at)->value = (double)read64(item->bytes + AT_FIRST);
	} else if (item->type->role == ROLE_ZONE_TEXT) {
		append_text(s, &(*at)->text);
	} else {
		free((*at)->name);
		(*at)->name = strdup(s->text);
	}
}

/* A timeline keeps each zone's name whole; a report groups zones by it. */
static void rename_zone(struct story *s, const struct item *item)
{
	const struct track *track = &s->tracks.list[current_track(s)];

	if (s->for_timeline) {
		add_remark(s, item);
	} else if (track->stack.count) {
		uint32_t *site =
			&track->stack.list[track->stack.count - 1].site;

		*site = sites_rename(&s->sites, *site, s->text);
		has_room(s, !s->sites.failed);
	}
}

/* A mark ends one frame and starts the next. */
static bool mark_frame(struct story *s, const struct item *item,
		       struct happening *h)
{
	const enum role role = item->type->role;
	const uint32_t number =
		find_track(s, QUERY_FRAME_SET, item_pointer(item));
	struct track *set = &s->tracks.list[number];

	*h = (struct happening){ HAPPENED_FRAME, number, set->frame_start,
				 to_time(s, read64(item->bytes + AT_FIRST)) };

	const bool is_whole =
		set->in_frame && role != ROLE_FRAME_START && h->end >= h->start;

	set->in_frame = role != ROLE_FRAME_END;
	set->frame_start = h->end;
	return is_whole;
}

static const char *name_of(const struct story *s, const struct item *item)
{
	const char *name = answers_name(&s->answers, item->type->query,
					item_pointer(item));

	return name ? name : UNNAMED;
}

static bool plot(struct story *s, const struct item *item, struct happening *h)
{
	const uint8_t *at = item->bytes + AT_PLOT_VALUE;
	float single;

	*h = (struct happening){ HAPPENED_PLOT, .start = to_time(s, s->ticks),
				 .text = name_of(s, item) };
	if (item->type->role == ROLE_PLOT_INTEGER) {
		h->value = (double)(int64_t)read64(at);
	} else if (item->type->role == ROLE_PLOT_FLOAT) {
		memcpy(&single, at, sizeof single);
		h->value = single;
	} else {
		memcpy(&h->value, at, sizeof h->value);
	}
	return isfinite(h->value);
}

static bool say(struct story *s, const struct item *item, struct happening *h)
{
	const bool is_crash = item->type->role == ROLE_CRASH_REPORT;

	*h = (struct happening){ is_crash ? HAPPENED_CRASH : HAPPENED_MESSAGE,
				 current_track(s),
				 to_time(s, read64(item->bytes + AT_FIRST)),
				 .text = item->type->query ? name_of(s, item)
							   : s->text };
	if (is_crash)
		s->crash = item_pointer(item);
	return true;
}

static void switch_fiber(struct story *s, const struct item *item)
{
	const uint32_t fiber =
		item->type->query
			? find_track(s, QUERY_FIBER, item_pointer(item))
			: 0;
	const uint32_t thread = find_track(
		s, QUERY_THREAD, read32(item->bytes + item->type->thread_at));

	s->tracks.list[thread].fiber = fiber;
}

static void note_prefix(struct story *s, const struct item *item)
{
	const struct tail tail = item_tail(item);

	if (item->type->role == ROLE_TEXT)
		*(char *)mempcpy(s->text, tail.bytes, tail.size) = '\0';
	else if (item->type->role == ROLE_DYNAMIC_LOCATION)
		s->dynamic_site = sites_find_dynamic(&s->sites, tail);
	if (!s->for_timeline)
		answers_note(&s->answers, s->recording, item);
}

/* True if the item completes something. */
static bool follow(struct story *s, const struct item *item,
		   struct happening *h)
{
	const enum role role = item->type->role;

	s->counts[role]++;
	if (item->type->delta_size)
		s->ticks += read_delta(item);
	switch (role) {
	case ROLE_THREAD:
		s->thread = find_track(s, QUERY_THREAD,
				       read32(item->bytes + AT_FIRST));
		s->ticks = 0;
		return false;
	case ROLE_ZONE:
		begin_zone(s, sites_find(&s->sites, item_pointer(item)));
		return false;
	case ROLE_DYNAMIC_ZONE:
		begin_zone(s, s->dynamic_site);
		return false;
	case ROLE_ZONE_END:
		return end_zone(s, current_track(s), to_time(s, s->ticks), h);
	case ROLE_CLOCK:
		to_time(s, read64(item->bytes + AT_FIRST));
		return false;
	case ROLE_ZONE_NAME:
		rename_zone(s, item);
		return false;
	case ROLE_ZONE_TEXT:
	case ROLE_ZONE_VALUE:
		add_remark(s, item);
		return false;
	case ROLE_FRAME_MARK:
	case ROLE_FRAME_START:
	case ROLE_FRAME_END:
		return mark_frame(s, item, h);
	case ROLE_PLOT_INTEGER:
	case ROLE_PLOT_FLOAT:
	case ROLE_PLOT_DOUBLE:
		return plot(s, item, h);
	case ROLE_MESSAGE:
	case ROLE_CRASH_REPORT:
		return say(s, item, h);
	case ROLE_FIBER_ENTER:
	case ROLE_FIBER_LEAVE:
		switch_fiber(s, item);
		return false;
	default:
		if (role >= FIRST_PREFIX)
			note_prefix(s, item);
		return false;
	}
}

static bool end_an_open_zone(struct story *s, struct happening *h)
{
	s->has_ended = true;
	for (; s->unwound < s->tracks.count; s->unwound++)
		if (s->tracks.list[s->unwound].stack.count)
			return end_zone(s, (uint32_t)s->unwound, s->last_time,
					h);
	return false;
}

bool story_next(struct story *s, struct happening *happening)
{
	bool found = false;

	free_remarks(s->spent);
	s->spent = NULL;
	for (struct item item;
	     !found && !s->has_ended && recording_next(s->recording, &item);)
		found = follow(s, &item, happening);
	if (s->recording->failed || (!found && !end_an_open_zone(s, happening)))
		return false;
	s->tracks.list[happening->track].is_used |=
		happening->kind != HAPPENED_PLOT;
	return true;
}

struct place story_place(const struct story *s, uint32_t site)
{
	return sites_place(&s->sites, &s->answers, site);
}

const char *story_track_name(const struct story *s, uint32_t number)
{
	const struct track *track = &s->tracks.list[number];

	if (track->kind == QUERY_FRAME_SET && !track->key)
		return "Frame";
	return answers_name(&s->answers, track->kind, track->key);
}
