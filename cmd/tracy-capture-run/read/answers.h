/* Finds the name or source location behind a pointer in a recording. The Tracy
 * client sent each one as its answer to a query, and this indexes those
 * answers. */
#ifndef TRACY_ANSWERS_H
#define TRACY_ANSWERS_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "lib/base/hash.h"

/* A thread's group hint is indexed under a query that has no answers itself. */
#define QUERY_GROUP_HINT QUERY_PARAMETER

typedef ARRAY(uint8_t) byte_array;

/*
 * Append the bytes, and keep an uncounted NUL after them. Returns false if
 * memory runs out.
 */
bool bytes_append(byte_array *array, const void *bytes, size_t size);

/* A zeroed index is empty. If memory runs out, recording->failed is set. */
struct answers {
	struct hash offsets[QUERIES]; /* of each answer's items in the store */
	byte_array store;
	byte_array prefix; /* text items that the next answer may refer to */
	size_t locations;
	uint64_t frame; /* the stack frame whose subframes are being added */
	size_t frame_offset, subframes;
};

/* Call this for every item whose role is FIRST_PREFIX or above. */
void answers_note(struct answers *answers, struct recording *r,
		  const struct item *item);

/* Index the answers of a whole recording, and rewind the recording. */
int answers_collect(struct answers *answers, struct recording *r);

/*
 * Both return NULL if there is no such answer. A result is valid until the next
 * answers_note().
 */
const uint8_t *answers_items(const struct answers *answers, enum query query,
			     uint64_t pointer, size_t *size);
const char *answers_name(const struct answers *answers, enum query query,
			 uint64_t pointer);

void answers_free(struct answers *answers);

#endif
