/* A client's blocks, which are not trusted, cut into items. */
#ifndef TRACY_STREAM_H
#define TRACY_STREAM_H

#include "cmd/tracy-capture-run/wire/lz4.h"
#include "cmd/tracy-capture-run/wire/protocol.h"

struct stream {
	struct item_type types[256];
	bool damaged;
	uint8_t *next, *end; /* of the frame */
	uint8_t window[LZ4_HISTORY + 2 * FRAME_MAX + LZ4_SLACK];
};

/* It lasts until the next block. */
struct item {
	const struct item_type *type;
	const uint8_t *bytes;
	size_t size;
};

void stream_open(struct stream *stream, const struct release *release);

/* The block needs LZ4_SLACK bytes after it. */
void stream_feed(struct stream *stream, const uint8_t *block, size_t size);

/* With the bytes that follow it; SIZE_MAX if they are not all there. */
size_t item_measure(const struct item_type *type, const uint8_t *bytes,
		    size_t room);

/* False at the end of the frame, or of what is sound. */
static inline bool stream_next(struct stream *stream, struct item *item)
{
	const size_t room = (size_t)(stream->end - stream->next);

	if (!room)
		return false;
	item->bytes = stream->next;
	item->type = &stream->types[*item->bytes];
	item->size = item->type->length_size
			     ? item_measure(item->type, item->bytes, room)
			     : item->type->size;
	if (!item->size || item->size > room) {
		stream->damaged = true;
		return false;
	}
	stream->next += item->size;
	return true;
}

static inline uint64_t item_pointer(const struct item *item)
{
	const uint8_t *at = item->bytes + item->type->pointer_at;

	if (item->type->role == ROLE_CONTEXT_SWITCH)
		return read32(at);
	return read64(at) >> (item->type->flags & TAGGED ? 8 : 0);
}

/* The bytes that follow it. */
struct tail {
	const char *bytes;
	size_t size;
} item_tail(const struct item *item);

#endif
