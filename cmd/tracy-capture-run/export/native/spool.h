/*
 * A spool is a list of records that may outgrow memory. A .tracy file keeps the
 * events of each thread, lock and plot together, and counts them first, whereas
 * a recording mixes them. So each list is spooled until the recording ends.
 *
 * Full buffers are compressed into the spill file, which all spools share. It
 * is created when it is first needed, and has no name.
 */
#ifndef TRACY_SPOOL_H
#define TRACY_SPOOL_H

#include <stdio.h>

#include "cmd/tracy-capture-run/export/native/lz4-encode.h"
#include "lib/base/array.h"

enum {
	SPOOL_BUFFER_MAX = LZ4_INPUT_MAX,
	SPOOL_PATCH_MAX = 16,
};

/* A zeroed spool is empty. Once used it must not move; spill_close() frees it.
 */
struct spool {
	uint8_t *buffer;
	uint32_t used, room;
	uint64_t spilled; /* the bytes that come before the buffer */
	ARRAY(struct spool_chunk) chunks;
	struct spool *next;
};

struct spill {
	const char
		*beside; /* the caller sets this: a path in the folder to use */
	bool failed; /* an error has been printed; records are dropped from now
			on */
	uint64_t spilled; /* before compression */

	/* The rest is private. */
	FILE *file;
	uint64_t size;
	size_t buffered;
	struct spool *spools;
	ARRAY(struct spool_patch) patches;
	uint8_t packed[LZ4_OUTPUT_MAX], plain[SPOOL_BUFFER_MAX + LZ4_SLACK];
};

void spill_close(struct spill *spill);

/* Returns allocated. If that is false, say so and set spill->failed. */
bool spill_check(struct spill *spill, bool allocated);

void *spool_add_slowly(struct spill *spill, struct spool *spool, size_t size);

/* Returns the place for a record of up to SPOOL_BUFFER_MAX bytes, never NULL.
 */
static inline void *spool_add(struct spill *spill, struct spool *spool,
			      size_t size)
{
	if (size > spool->room - spool->used)
		return spool_add_slowly(spill, spool, size);
	spool->used += (uint32_t)size;
	return spool->buffer + spool->used - size;
}

#define spool_push(spill, spool, type, ...)                                    \
	(*(type *)spool_add(spill, spool, sizeof(type)) = (type){ __VA_ARGS__ })

/* Append any number of bytes. Unlike a record, they may span two pieces. */
void spool_write(struct spill *spill, struct spool *spool, const void *bytes,
		 size_t size);

static inline uint64_t spool_size(const struct spool *spool)
{
	return spool->spilled + spool->used;
}

/* Overwrite up to SPOOL_PATCH_MAX bytes of one record. */
void spool_patch(struct spill *spill, struct spool *spool, uint64_t at,
		 const void *bytes, size_t size);

void spool_clear(struct spool *spool);

/* Whole records, which the reader may change. Start with a zeroed piece. */
struct piece {
	uint8_t *bytes;
	size_t size, number;
};

/* Read the next piece, which is valid until any spool is used again. */
bool spool_next(struct spill *spill, const struct spool *spool,
		struct piece *piece);

#endif
