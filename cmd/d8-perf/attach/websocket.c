#include "cmd/d8-perf/attach/websocket.h"

#include <string.h>

enum {
	/* The first byte of a frame. */
	FINAL = 0x80,
	TEXT = FINAL | 1,
	CLOSE = FINAL | 8,

	/* The second byte: a length, or the width of a length that follows. */
	MASKED = 0x80,
	LENGTH_16 = 126,
	LENGTH_64 = 127,

	MASK_SIZE = 4,
};

char *websocket_take(struct websocket_input *in)
{
	const size_t left = in->bytes.count - in->taken;

	if (in->fault || left < 2)
		return NULL;

	uint8_t *frame = (uint8_t *)in->bytes.list + in->taken;
	const size_t header = frame[1] == LENGTH_64   ? 10
			      : frame[1] == LENGTH_16 ? 4
						      : 2;
	uint64_t length = header == 2 ? frame[1] : 0;

	if (left < header)
		return NULL;
	for (size_t i = 2; i < header; i++)
		length = length << 8 | frame[i];
	if (frame[0] == CLOSE)
		in->fault = "it closed the connection";
	else if (frame[0] != TEXT || frame[1] & MASKED)
		in->fault = "it sent a frame that is not a whole text message";
	else if (length > WEBSOCKET_MESSAGE_MAX)
		in->fault = "it sent a message of over 256 MiB";
	if (in->fault || length > left - header)
		return NULL;
	/* Moving the text over its header makes room for the NUL. */
	memmove(frame, frame + header, (size_t)length);
	frame[length] = '\0';
	in->taken += header + (size_t)length;
	return (char *)frame;
}

bool websocket_reserve(struct websocket_input *in, size_t size)
{
	if (in->taken) {
		in->bytes.count -= in->taken;
		memmove(in->bytes.list, in->bytes.list + in->taken,
			in->bytes.count);
		in->taken = 0;
	}
	return array_reserve(&in->bytes, size);
}

size_t websocket_header(uint8_t out[WEBSOCKET_HEADER_MAX], uint16_t length)
{
	size_t size = 0;

	out[size++] = TEXT;
	if (length >= LENGTH_16) {
		out[size++] = MASKED | LENGTH_16;
		out[size++] = (uint8_t)(length >> 8);
		out[size++] = (uint8_t)length;
	} else {
		out[size++] = (uint8_t)(MASKED | length);
	}
	/* A mask protects proxies, and there are none. Zeros change no byte. */
	memset(out + size, 0, MASK_SIZE);
	return size + MASK_SIZE;
}
