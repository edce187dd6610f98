#include "cmd/tracy-capture-run/export/native/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	BUFFER_MIN = 32,
	/* Once all buffers together reach BUFFERED_MAX, each stays small. */
	BUFFERED_MAX = 16 << 20,
	SMALL_BUFFER = 4096,
};

struct spool_chunk {
	uint64_t start;	     /* in the spool */
	uint64_t offset;     /* in the spill file */
	uint64_t last_patch; /* in the spill file, or 0 */
	uint32_t packed_size;
};

/*
 * A compressed chunk cannot be changed in place. Its patches form a linked list
 * in the spill file, and are applied when the chunk is read.
 */
struct spool_patch {
	uint64_t previous;
	uint32_t at, size;
	uint8_t bytes[SPOOL_PATCH_MAX];
};

void spill_close(struct spill *spill)
{
	for (struct spool *spool = spill->spools; spool; spool = spool->next) {
		free(spool->buffer);
		free(spool->chunks.list);
	}
	free(spill->patches.list);
	if (spill->file)
		fclose(spill->file);
}

bool spill_check(struct spill *spill, bool allocated)
{
	if (!allocated && !spill->failed)
		spill->failed = fail_memory();
	return allocated;
}

static bool check_file(struct spill *spill, bool worked)
{
	if (!worked && !spill->failed)
		spill->failed =
			fail("cannot use a temporary file beside %s: %m",
			     spill->beside);
	return !spill->failed;
}

static bool create_file(struct spill *spill)
{
	char path[PATH_MAX];
	const int fd = file_create_unique(path, spill->beside, ".spill");

	if (fd < 0)
		return false;
	unlink(path);
	spill->file = fdopen(fd, "w");
	if (!spill->file)
		close(fd);
	return spill->file;
}

/* Returns the offset of the bytes in the spill file. */
static uint64_t append(struct spill *spill, const void *bytes, size_t size)
{
	if (!spill->failed)
		check_file(spill, (spill->file || create_file(spill)) &&
					  fwrite(bytes, size, 1, spill->file));
	spill->size += size;
	return spill->size - size;
}

static bool read_back(struct spill *spill, void *bytes, size_t size,
		      uint64_t offset)
{
	return check_file(spill, !fflush(spill->file) &&
					 pread(fileno(spill->file), bytes, size,
					       (off_t)offset) == (ssize_t)size);
}

static void spill_buffer(struct spill *spill, struct spool *spool)
{
	const size_t size =
		lz4_encode(spool->buffer, spool->used, spill->packed);
	const struct spool_chunk chunk = { spool->spilled,
					   append(spill, spill->packed, size),
					   .packed_size = (uint32_t)size };

	spill_check(spill, array_push(&spool->chunks, chunk));
	spill->spilled += spool->used;
	spool->spilled += spool->used;
	spool->used = 0;
}

static bool grow_buffer(struct spill *spill, struct spool *spool, size_t wanted)
{
	uint32_t room = BUFFER_MIN;

	while (room < wanted)
		room *= 2;

	uint8_t *larger = realloc(spool->buffer, room);

	if (!spill_check(spill, larger))
		return false;
	if (!spool->room) {
		spool->next = spill->spools;
		spill->spools = spool;
	}
	spill->buffered += room - spool->room;
	spool->buffer = larger;
	spool->room = room;
	return true;
}

void *spool_add_slowly(struct spill *spill, struct spool *spool, size_t size)
{
	const size_t limit = spill->buffered < BUFFERED_MAX ? SPOOL_BUFFER_MAX
							    : SMALL_BUFFER;

	if (spool->used && spool->used + size > limit)
		spill_buffer(spill, spool);
	if (spool->used + size > spool->room &&
	    !grow_buffer(spill, spool, spool->used + size))
		return spill->plain;
	spool->used += (uint32_t)size;
	return spool->buffer + spool->used - size;
}

void spool_write(struct spill *spill, struct spool *spool, const void *bytes,
		 size_t size)
{
	for (size_t at = 0, part; at < size; at += part) {
		part = size - at < SMALL_BUFFER ? size - at : SMALL_BUFFER;
		memcpy(spool_add(spill, spool, part), (const char *)bytes + at,
		       part);
	}
}

void spool_patch(struct spill *spill, struct spool *spool, uint64_t at,
		 const void *bytes, size_t size)
{
	size_t low = 0;

	if (spill->failed || at + size > spool_size(spool))
		return;
	if (at >= spool->spilled) {
		memcpy(spool->buffer + (at - spool->spilled), bytes, size);
		return;
	}
	for (size_t high = spool->chunks.count; high - low > 1;) {
		const size_t middle = (low + high) / 2;

		if (spool->chunks.list[middle].start <= at)
			low = middle;
		else
			high = middle;
	}

	struct spool_chunk *chunk = &spool->chunks.list[low];
	struct spool_patch patch = { chunk->last_patch,
				     (uint32_t)(at - chunk->start),
				     (uint32_t)size };

	memcpy(patch.bytes, bytes, size);
	chunk->last_patch = append(spill, &patch, sizeof patch);
}

void spool_clear(struct spool *spool)
{
	spool->spilled = spool->chunks.count = spool->used = 0;
}

/* The list starts at the newest patch, which has to be applied last. */
static bool apply_patches(struct spill *spill, uint64_t offset)
{
	for (struct spool_patch patch = { 0 }; offset; offset = patch.previous)
		if (!read_back(spill, &patch, sizeof patch, offset) ||
		    !spill_check(spill, array_push(&spill->patches, patch)))
			return false;
	while (spill->patches.count) {
		const struct spool_patch *patch =
			&spill->patches.list[--spill->patches.count];

		memcpy(spill->plain + patch->at, patch->bytes, patch->size);
	}
	return true;
}

bool spool_next(struct spill *spill, const struct spool *spool,
		struct piece *piece)
{
	const size_t number = piece->number++;

	if (spill->failed || number > spool->chunks.count)
		return false;
	piece->bytes = spill->plain;
	if (number == spool->chunks.count) {
		piece->size = spool->used;
		return spool->used &&
		       memcpy(piece->bytes, spool->buffer, spool->used);
	}

	const struct spool_chunk *chunk = &spool->chunks.list[number];

	if (!read_back(spill, spill->packed, chunk->packed_size, chunk->offset))
		return false;

	const uint8_t *end =
		lz4_decode(spill->packed, chunk->packed_size, piece->bytes,
			   piece->bytes, piece->bytes + SPOOL_BUFFER_MAX);

	if (!check_file(spill, end))
		return false;
	piece->size = (size_t)(end - piece->bytes);
	return apply_patches(spill, chunk->last_patch);
}
