/* The client's answers in a recording, by the query that each is to. */
#ifndef TRACY_ANSWERS_H
#define TRACY_ANSWERS_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "lib/base/hash.h"

/* A group hint is kept as if it answered a query of its own. */
#define QUERY_GROUP_HINT QUERY_PARAMETER

typedef ARRAY(uint8_t) byte_array;

/* A NUL follows them, which does not count. False without memory. */
bool bytes_append(byte_array *array, const void *bytes, size_t size);

/* A zeroed one is empty. Lack of memory fails the recording. */
struct answers {
	struct hash offsets[QUERIES]; /* in the store, of an answer's items */
	byte_array store;
	byte_array prefix; /* the texts that an answer may be about to use */
	size_t locations;
	uint64_t frame; /* whose subframes are being added */
	size_t frame_offset, subframes;
};

/* Show it every item from FIRST_PREFIX on. */
void answers_note(struct answers *answers, struct recording *r,
		  const struct item *item);

/* Read all of a recording for them, and rewind it. */
int answers_collect(struct answers *answers, struct recording *r);

/* These move when more is noted. NULL if there is no such answer. */
const uint8_t *answers_items(const struct answers *answers, enum query query,
			     uint64_t pointer, size_t *size);
const char *answers_name(const struct answers *answers, enum query query,
			 uint64_t pointer);

void answers_free(struct answers *answers);

#endif
