/* What the decoder makes of a recording. Times are nanoseconds. */
#ifndef TRACY_EVENT_H
#define TRACY_EVENT_H

#include "cmd/tracy-capture-run/read/annotations.h"
#include "lib/base/array.h"

enum tracy_event_kind {
	TRACY_EVENT_ZONE,
	/* A stretch of time in which a zone is the innermost of its track. */
	TRACY_EVENT_SELF_TIME,
	TRACY_EVENT_FRAME,   /* key: its number, as Tracy's profiler shows it */
	TRACY_EVENT_PLOT,    /* key: the pointer to its name */
	TRACY_EVENT_MESSAGE, /* key: the pointer to a literal text, or 0 */
	TRACY_EVENT_CRASH,
	TRACY_EVENT_MEMORY, /* value: the bytes in use; key: the pool's name */
	TRACY_EVENT_GPU_ZONE,
	TRACY_EVENT_LOCK_WAIT, /* key: the last holder in the way, or 0 */
	TRACY_EVENT_LOCK_HOLD,
	/* The part of a wait that is one holder's doing. key: its track */
	TRACY_EVENT_LOCK_BLOCK,
};

/* An event's pointers are valid until the next decoder_next(). */
struct tracy_event {
	enum tracy_event_kind kind;
	uint32_t track;
	int64_t start, end;
	uint32_t site;	 /* of a zone or a lock */
	bool unfinished; /* never ended; end is the end of the recording */
	uint64_t key;
	const char *text; /* a message, or a plot's name */
	double value;

	/* The remaining members are for zones only. */
	int64_t self;
	const struct annotations *annotations;
	uint32_t path; /* in sites.paths, when decoding FOR_PATHS */
};

/* The events that one item has completed. */
struct event_queue {
	ARRAY(struct tracy_event) events;
	size_t taken;
	bool failed; /* memory ran out */
};

static inline void event_queue_add(struct event_queue *queue,
				   const struct tracy_event *event)
{
	queue->failed |= !array_push(&queue->events, *event);
}

#endif
