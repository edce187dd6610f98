/* What the recorder has to ask the client, and what it still waits to hear. */
#ifndef TRACY_QUERIES_H
#define TRACY_QUERIES_H

#include <stdio.h>

#include "cmd/tracy-capture-run/wire/stream.h"
#include "lib/base/hash.h"

struct backlog {
	ARRAY(uint8_t) bytes;
	size_t sent;
};

/* A zeroed one is empty. */
struct queries {
	struct hash known[QUERIES];
	uint64_t recent_locations[64]; /* most zones are at one of these */
	struct backlog names, symbols; /* names first: symbols take long */
	size_t unanswered;	       /* of those that were sent */
	uint32_t subframes;	       /* that are still to come */
	int64_t open_zones;	       /* beginnings less ends */
	bool terminated;	       /* the client has sent its last event */
	bool has_clock;		       /* the client sends ROLE_CLOCK items */
	bool failed;		       /* for lack of memory */
};

/* Take in the frame that the stream has just been fed. */
void queries_note_frame(struct queries *queries, struct stream *stream);

/* Send what the client has room for, and put it in the recording. */
void queries_send(struct queries *queries, int socket, FILE *recording);

size_t queries_count_pending(const struct queries *queries);
void queries_free(struct queries *queries);

#endif
