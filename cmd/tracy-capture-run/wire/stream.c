#include "cmd/tracy-capture-run/wire/stream.h"

void stream_open(struct stream *stream, const struct release *release)
{
	release_list_items(release, stream->types);
	stream->release = release;
	stream->damaged = false;
	memset(stream->recent_locations, 0, sizeof stream->recent_locations);
	stream->next = stream->end = stream->window;
}

void stream_feed(struct stream *stream, const uint8_t *block, size_t size)
{
	uint8_t *const window = stream->window;

	if (stream->end > window + LZ4_HISTORY + FRAME_MAX) {
		memcpy(window, stream->end - LZ4_HISTORY, LZ4_HISTORY);
		stream->end = window + LZ4_HISTORY;
	}
	stream->next = stream->end;

	uint8_t *end = lz4_decode(block, size, window, stream->next,
				  stream->next + FRAME_MAX);

	stream->damaged |= !end;
	if (!stream->damaged)
		stream->end = end;
}

size_t item_measure(const struct item_type *type, const uint8_t *bytes,
		    size_t room)
{
	const size_t head = (size_t)type->size + type->length_size;
	uint32_t length = 0;

	if (head > room)
		return SIZE_MAX;
	memcpy(&length, bytes + type->size, type->length_size);
	if (type->flags & BIASED)
		length += UINT8_MAX + 1;
	return length <= room - head ? head + length : SIZE_MAX;
}

/* Returns false, and remembers the location, if that was not seen lately. */
HOT bool is_recent(struct stream *stream, uint64_t location)
{
	uint64_t *recent =
		&stream->recent_locations[location / 32 %
					  LENGTH(stream->recent_locations)];

	if (*recent == location)
		return true;
	*recent = location;
	return false;
}

/*
 * Reading each size from the table would make every step wait for two loads.
 * So the types of the latest start and end are kept at hand.
 */
int64_t stream_skip_zones(struct stream *stream)
{
	struct {
		int number;
		size_t size;
	} start = { -1 }, end = { -1 };
	uint8_t *at = stream->next;
	int64_t begun = 0;

	for (const uint8_t *limit = stream->end; limit - at >= ZONE_SIZE_MAX;) {
		const struct item_type *type = &stream->types[*at];

		if (*at == start.number) {
			if (!is_recent(stream, read64(at + type->pointer_at)))
				break;
			at += start.size;
			begun++;
		} else if (*at == end.number) {
			at += end.size;
			begun--;
		} else if (type->role == ROLE_ZONE_VALIDATION) {
			at += VALIDATION_SIZE;
		} else if (type->role == ROLE_ZONE) {
			start.number = *at;
			start.size = type->size;
		} else if (type->role == ROLE_ZONE_END) {
			end.number = *at;
			end.size = type->size;
		} else {
			break;
		}
	}
	stream->next = at;
	return begun;
}

double item_plot_value(const struct item *item)
{
	const uint8_t *at = item->bytes + AT_PLOT_VALUE;
	double value;
	float single;

	if (item->type->role == ROLE_PLOT_INTEGER)
		return (double)(int64_t)read64(at);
	if (item->type->role == ROLE_PLOT_FLOAT) {
		memcpy(&single, at, sizeof single);
		return single;
	}
	memcpy(&value, at, sizeof value);
	return value;
}

struct tail item_tail(const struct item *item)
{
	const size_t head = (size_t)item->type->size + item->type->length_size;

	return (struct tail){ (const char *)item->bytes + head,
			      item->size - head };
}
