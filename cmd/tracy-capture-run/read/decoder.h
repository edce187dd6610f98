/*
 * Decode a recording's items into the events of its range. Times are
 * nanoseconds from the client's start. The client sends a name after the name's
 * first use, so names are known only once the recording has been read.
 */
#ifndef TRACY_DECODER_H
#define TRACY_DECODER_H

#include "cmd/tracy-capture-run/read/callstacks.h"
#include "cmd/tracy-capture-run/read/gpu.h"
#include "cmd/tracy-capture-run/read/heap.h"
#include "cmd/tracy-capture-run/read/locks.h"
#include "cmd/tracy-capture-run/read/sites.h"
#include "cmd/tracy-capture-run/read/tracks.h"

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
	size_t open_zones, unwound;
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

/* Takes the first two modes. Prints an error and returns NULL on failure. */
struct decoder *decoder_open(struct recording *recording,
			     enum decoder_mode mode);
void decoder_close(struct decoder *decoder);

/* Returns false at the end, or when recording->failed is set. */
bool decoder_next(struct decoder *decoder, struct tracy_event *event);

/*
 * After the end, read again in one of the last two modes. Tracks and sites keep
 * their numbers, and all that the first pass found stays.
 */
void decoder_rewind(struct decoder *decoder, enum decoder_mode mode);

/* After the end, warn of the events that were past a limit. */
void decoder_warn(const struct decoder *decoder);

/* The start and the end of what the range selects of the recording. */
int64_t decoder_start(const struct decoder *decoder);
int64_t decoder_end(const struct decoder *decoder);

struct source_location decoder_location(const struct decoder *decoder,
					uint32_t site);

/* Returns NULL if the client never sent the track's name. */
const char *decoder_track_name(const struct decoder *decoder, uint32_t number);

/* The name behind a pointer, or UNNAMED. */
const char *decoder_name(const struct decoder *decoder, enum query query,
			 uint64_t pointer);

#endif
