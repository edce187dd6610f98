/*
 * The queries that the recorder sends to a client, to learn the names, source
 * locations and symbols behind the pointers in its items.
 */
#ifndef TRACY_QUERIES_H
#define TRACY_QUERIES_H

#include <stdio.h>

#include "cmd/tracy-capture-run/wire/stream.h"
#include "lib/base/hash.h"

struct backlog {
	ARRAY(uint8_t) bytes;
	size_t sent;
};

/* A zeroed struct queries is empty. */
struct queries {
	const struct release *release; /* of the stream that was last noted */
	struct hash known[QUERIES];
	/* Names are sent first, because symbols are slow to resolve. */
	struct backlog names, symbols;
	/* Queries that were sent and have no answer yet. */
	size_t unanswered;
	/* Still to come for the current stack frame. */
	uint32_t subframes;
	int64_t open_zones; /* zones begun minus zones ended */
	bool terminated;    /* the client has sent its last event */
	bool has_clock;	    /* the client sends ROLE_CLOCK items */
	bool failed;	    /* memory ran out */
};

/* Queue the queries for the frame that the stream has just been fed. */
void queries_note_frame(struct queries *queries, struct stream *stream);

/* Send as many queries as the client has room for, and record them too. */
void queries_send(struct queries *queries, int socket, FILE *recording);

size_t queries_count_pending(const struct queries *queries);
void queries_free(struct queries *queries);

#endif
