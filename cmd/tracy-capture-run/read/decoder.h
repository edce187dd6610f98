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
struct remarks {
	char *name, *text;
	double value; /* or NaN */
};

struct open_zone {
	uint32_t site;
	int64_t start, in_children;
	struct remarks *remarks; /* mostly NULL */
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

enum happening_kind {
	HAPPENED_ZONE,
	HAPPENED_FRAME,
	HAPPENED_PLOT,
	HAPPENED_MESSAGE,
	HAPPENED_CRASH,
};

/* It lasts until the next. */
struct happening {
	enum happening_kind kind;
	uint32_t track;
	int64_t start, end;
	const char *text; /* a message, or a plot's name */
	double value;

	/* Of a zone. */
	uint32_t site;
	int64_t self;
	const struct remarks *remarks;
	bool unfinished; /* it is taken to last to the end of the recording */
};

struct story {
	struct recording *recording;
	struct answers answers;
	bool for_timeline;
	ARRAY(struct track) tracks;
	struct sites sites;
	uint64_t counts[ROLES];
	uint64_t strays; /* ends of zones that never began */
	uint64_t crash;	 /* the pointer to its report */
	int64_t first_time, last_time;

	/* The rest is the story's. */
	struct hash track_index[QUERIES];
	uint32_t thread, dynamic_site;
	uint64_t ticks; /* of the thread's last item */
	size_t open_zones, unwound;
	bool has_ended;
	struct remarks *spent;
	char text[UINT16_MAX + UINT8_MAX + 2];
};

/* NULL once it has said why. */
struct story *story_open(struct recording *recording, bool for_timeline);
void story_close(struct story *story);

/* False at the end; or if the recording has failed. */
bool story_next(struct story *story, struct happening *happening);

struct place story_place(const struct story *story, uint32_t site);

/* NULL if the client never told. */
const char *story_track_name(const struct story *story, uint32_t number);

#endif
