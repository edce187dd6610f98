/* The decoder's data, and the helpers that its two halves share. */
#ifndef TRACY_DECODER_STATE_H
#define TRACY_DECODER_STATE_H

#include "cmd/tracy-capture-run/read/callstacks.h"
#include "cmd/tracy-capture-run/read/gpu.h"
#include "cmd/tracy-capture-run/read/heap.h"
#include "cmd/tracy-capture-run/read/locks.h"
#include "cmd/tracy-capture-run/read/sites.h"
#include "cmd/tracy-capture-run/read/tracks.h"
#include "lib/base/message.h"

enum decoder_mode {
	/* Spans other than frames are cut at the ends of the range. */
	FOR_TOTALS,
	/* A first pass collects the names, and zones keep their annotations. */
	FOR_TIMELINE,
	/* The only events are self times, and those of the whole recording. */
	FOR_SELF_TIMES,
	FOR_PATHS, /* the same, and each has its path */
};

struct crash {
	uint64_t reason; /* the client's pointer; 0 if there was no crash */
	int64_t time;
	uint32_t track, callstack;
};

struct decoder {
	struct recording *recording;
	enum decoder_mode mode;
	struct answers answers;
	struct tracks tracks;
	struct sites sites;
	struct callstacks callstacks;
	struct locks locks;
	struct heap heap;
	struct gpu gpu;
	struct crash crash;
	uint64_t counts[ROLES];	 /* of the items in range, but for zones */
	uint64_t unmatched_ends; /* ends of zones that never began */
	/* The track of FrameMark's frames, or else of the first set, or 0. */
	uint32_t main_frames;
	int64_t first_time, last_time; /* of the whole recording */

	/* The rest is private. */
	uint32_t thread, dynamic_site, serial_callstack;
	uint64_t ticks[ITEM_CLOCKS]; /* the time of each clock's last item */
	uint64_t pool_name;
	size_t open_zones, open_text, unwound;
	uint64_t omitted_texts;
	bool has_ended, is_in_range;
	/* A cache in front of sites, for speed. */
	struct recent_site {
		uint64_t pointer;
		uint32_t site;
	} recent_sites[64];
	struct event_queue queue;
	struct annotations *last_annotations;
	size_t stack_size;
	char stack[CALLSTACK_DEPTH_MAX * sizeof(uint64_t)];
	char text[UINT16_MAX + UINT8_MAX + 2];
};

static inline bool check_memory(struct decoder *d, bool allocated)
{
	if (!allocated && !d->recording->failed)
		d->recording->failed = fail_memory();
	return allocated;
}

static inline uint32_t find_track(struct decoder *d, enum query kind,
				  uint64_t key)
{
	return tracks_find(&d->tracks, d->recording, kind, key);
}

/*
 * Convert to nanoseconds. The result is never negative, and the sum of two
 * results cannot overflow.
 */
HOT int64_t to_time(struct decoder *d, uint64_t ticks)
{
	const struct welcome *welcome = &d->recording->welcome;
	const double ns = (double)(int64_t)(ticks - welcome->start) *
			  welcome->ns_per_tick;

	return ns < 0 || ns > 0x1p61 ? 0 : (int64_t)ns;
}

/* The same for an event that the recording must last until. */
HOT int64_t note_time(struct decoder *d, uint64_t ticks)
{
	const int64_t time = to_time(d, ticks);

	if (time > d->last_time)
		d->last_time = time;
	return time;
}

HOT uint32_t track_of(const struct decoder *d, uint32_t thread)
{
	const uint32_t fiber = d->tracks.list[thread].fiber;

	return fiber ? fiber : thread;
}

static inline uint32_t thread_of(struct decoder *d, const struct item *item)
{
	const uint8_t at = item->type->thread_at;

	return at ? find_track(d, QUERY_THREAD, read32(item->bytes + at)) : 0;
}

/* The name behind a pointer, or UNNAMED. */
static inline const char *decoder_name(const struct decoder *d,
				       enum query query, uint64_t pointer)
{
	const char *name = answers_name(&d->answers, query, pointer);

	return name ? name : UNNAMED;
}

#endif
