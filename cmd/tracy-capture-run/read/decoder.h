/*
 * What happened in a recording: items put together into zones, frames, plots
 * and messages. Times are nanoseconds from the client's start.
 *
 * A name comes after its first use, so it is known only at the end. For a
 * timeline, the names are collected beforehand, and zones keep their remarks.
 */
#ifndef TRACY_DECODER_H
#define TRACY_DECODER_H

#include "cmd/tracy-capture-run/read/sites.h"

/* What a program adds to one zone while it is open. */
struct annotations {
	char *name, *text;
	double value; /* or NaN */
};

struct open_zone {
	uint32_t site;
	int64_t start, in_children;
	struct annotations *annotations; /* mostly NULL */
};

/* A thread, a fiber, or a set of frames. */
struct track {
	enum query kind;
	uint64_t key; /* that its name is asked by */
	ARRAY(struct open_zone) stack;
	uint32_t fiber; /* the track that a thread's zones go to now */
	bool is_used;
	bool in_frame;
	int64_t frame_start, next_edge;
};

enum tracy_event_kind {
	TRACY_EVENT_ZONE,
	TRACY_EVENT_FRAME,
	TRACY_EVENT_PLOT,
	TRACY_EVENT_MESSAGE,
	TRACY_EVENT_CRASH,
};

/* It lasts until the next. */
struct tracy_event {
	enum tracy_event_kind kind;
	uint32_t track;
	int64_t start, end;
	const char *text; /* a message, or a plot's name */
	double value;

	/* Of a zone. */
	uint32_t site;
	int64_t self;
	const struct annotations *annotations;
	bool unfinished; /* it is taken to last to the end of the recording */
};

struct decoder {
	struct recording *recording;
	struct answers answers;
	bool for_timeline;
	ARRAY(struct track) tracks;
	struct sites sites;
	uint64_t counts[ROLES];
	uint64_t unmatched_ends; /* ends of zones that never began */
	uint64_t crash;		 /* the pointer to its report */
	int64_t first_time, last_time;

	/* The rest is the story's. */
	struct hash track_index[QUERIES];
	uint32_t thread, dynamic_site;
	uint64_t ticks; /* of the thread's last item */
	size_t open_zones, unwound;
	bool has_ended;
	struct annotations *last_annotations;
	char text[UINT16_MAX + UINT8_MAX + 2];
};

/* NULL once it has said why. */
struct decoder *decoder_open(struct recording *recording, bool for_timeline);
void decoder_close(struct decoder *decoder);

/* False at the end; or if the recording has failed. */
bool decoder_next(struct decoder *decoder, struct tracy_event *event);

struct source_location decoder_location(const struct decoder *decoder,
					uint32_t site);

/* NULL if the client never told. */
const char *decoder_track_name(const struct decoder *decoder, uint32_t number);

#endif
