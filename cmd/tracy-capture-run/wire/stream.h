/* Decompress a client's untrusted frames and split them into items. */
#ifndef TRACY_STREAM_H
#define TRACY_STREAM_H

#include "cmd/tracy-capture-run/wire/lz4.h"
#include "cmd/tracy-capture-run/wire/protocol.h"

struct stream {
	const struct release *release;
	struct item_type types[256];
	bool damaged;
	uint8_t *next, *end; /* the unread part of the current frame */
	uint64_t recent_locations[64]; /* see stream_skip_zones() */
	uint8_t window[LZ4_HISTORY + 2 * FRAME_MAX + LZ4_SLACK];
};

/* An item points into the stream, and is valid until the next stream_feed(). */
struct item {
	const struct item_type *type;
	const uint8_t *bytes;
	size_t size;
};

void stream_open(struct stream *stream, const struct release *release);

/* Decompress the next frame. The block needs LZ4_SLACK bytes after it. */
void stream_feed(struct stream *stream, const uint8_t *block, size_t size);

/* The size of an item with its tail, or SIZE_MAX if that exceeds room. */
size_t item_measure(const struct item_type *type, const uint8_t *bytes,
		    size_t room);

/* Returns false at the end of the frame, or at an invalid item. */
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

/*
 * Pass the starts and ends of zones, which are most of any large stream. This
 * stops at the first zone of each source location, and may stop at any other
 * item. Returns the number of zones begun minus the number ended.
 */
int64_t stream_skip_zones(struct stream *stream);

static inline uint64_t item_pointer(const struct item *item)
{
	const uint8_t *at = item->bytes + item->type->pointer_at;

	if (item->type->role == ROLE_CONTEXT_SWITCH)
		return read32(at);
	return read64(at) >> (item->type->flags & TAGGED ? 8 : 0);
}

/* The ticks since the previous item on its clock, if it has a delta_size. */
HOT uint64_t item_delta(const struct item *item)
{
	const uint8_t *at = item->bytes + item->type->delta_at;
	const uint64_t bias = item->type->flags & BIASED ? 1 << 16 : 0;

	if (item->type->delta_size == 2)
		return read16(at);
	if (item->type->delta_size == 4)
		return read32(at) + bias;
	return read64(at) + (bias && (int64_t)read64(at) >= 0
				     ? bias + (UINT64_C(1) << 32)
				     : 0);
}

/* The lock that a ROLE_LOCK, or an item of any ROLE_LOCK_ role, is about. */
static inline uint32_t item_lock(const struct item *item)
{
	const bool follows_thread = item->type->thread_at == AT_FIRST ||
				    item->type->role == ROLE_LOCK_MARK;

	return read32(item->bytes + AT_FIRST + (follows_thread ? 4 : 0));
}

/* The number of bytes that a MEMORY_ALLOC allocates. */
static inline uint64_t item_alloc_size(const struct item *item)
{
	return read64(item->bytes + AT_MEMORY_SIZE - 2) >> 16;
}

/* The value of a ROLE_PLOT_INTEGER, ROLE_PLOT_FLOAT or ROLE_PLOT_DOUBLE. */
double item_plot_value(const struct item *item);

/* The variable-length bytes that follow an item's fixed fields. */
struct tail {
	const char *bytes;
	size_t size;
} item_tail(const struct item *item);

#endif
