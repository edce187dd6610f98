/*
 * Decode a recording's items into events: zones, frames, plot points and
 * messages. Times are nanoseconds from the client's start.
 *
 * The client sends a name after the name's first use, so names are known only
 * at the end. With for_timeline, a first pass collects the names, and zones
 * keep their annotations.
 */
#ifndef TRACY_DECODER_H
#define TRACY_DECODER_H

#include "cmd/tracy-capture-run/read/sites.h"

/* What ZoneName(), ZoneText() and ZoneValue() add to an open zone. */
struct annotations {
	char *name, *text;
	double value; /* or NaN */
};

struct open_zone {
	uint32_t site;
	int64_t start, in_children;
	struct annotations *annotations; /* usually NULL */
};

/* A thread, a fiber, or a set of frames. */
struct track {
	enum query kind;
	uint64_t key; /* the thread id or pointer that its name is queried by */
	ARRAY(struct open_zone) stack;
	uint32_t fiber; /* the track that a thread's zones go to now */
	bool is_used;
	bool in_frame;
	uint64_t frames; /* how many have begun */
	int64_t frame_start, next_edge;
};

enum tracy_event_kind {
	TRACY_EVENT_ZONE,
	TRACY_EVENT_FRAME,
	TRACY_EVENT_PLOT,
	TRACY_EVENT_MESSAGE,
	TRACY_EVENT_CRASH,
};

/* An event's pointers are valid until the next decoder_next(). */
struct tracy_event {
	enum tracy_event_kind kind;
	uint32_t track;
	int64_t start, end;
	const char *text; /* a message, or a plot's name */
	double value;
	uint64_t key; /* a frame's number, as Tracy's profiler shows it */

	/* The remaining members are for zones only. */
	uint32_t site;
	int64_t self;
	const struct annotations *annotations;
	bool unfinished; /* never ended; end is the end of the recording */
};

struct decoder {
	struct recording *recording;
	struct answers answers;
	bool for_timeline;
	ARRAY(struct track) tracks;
	struct sites sites;
	uint64_t counts[ROLES];
	uint64_t unmatched_ends; /* ends of zones that never began */
	/* The client's pointer to its crash report, or 0. */
	uint64_t crash;
	/* The track of FrameMark's frames, or else of the first set, or 0. */
	uint32_t main_frames;
	int64_t first_time, last_time;

	/* The rest is private. */
	struct hash track_index[QUERIES];
	uint32_t thread, dynamic_site;
	uint64_t ticks; /* the time of the thread's last timed item */
	size_t open_zones, unwound;
	bool has_ended;
	struct annotations *last_annotations;
	char text[UINT16_MAX + UINT8_MAX + 2];
};

/* Prints an error and returns NULL on failure. */
struct decoder *decoder_open(struct recording *recording, bool for_timeline);
void decoder_close(struct decoder *decoder);

/* Returns false at the end, or when recording->failed is set. */
bool decoder_next(struct decoder *decoder, struct tracy_event *event);

struct source_location decoder_location(const struct decoder *decoder,
					uint32_t site);

/* Returns NULL if the client never sent the track's name. */
const char *decoder_track_name(const struct decoder *decoder, uint32_t number);

#endif
