/*
 * Encodes protocol buffers in memory. Each function writes at out, where the
 * caller has made room, and returns the end of what it wrote.
 */
#ifndef PROTOBUF_H
#define PROTOBUF_H

#include "lib/base/base.h"

enum {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
};

enum {
	PROTOBUF_FIELD_MAX = 12, /* the size of a number, or of a header */
};

HOT uint8_t *protobuf_varint(uint8_t *out, uint64_t number)
{
	for (; number > 0x7f; number >>= 7)
		*out++ = (uint8_t)(number | 0x80);
	*out++ = (uint8_t)number;
	return out;
}

HOT uint8_t *protobuf_number(uint8_t *out, uint32_t field, uint64_t number)
{
	return protobuf_varint(protobuf_varint(out, field << 3 | WIRE_VARINT),
			       number);
}

uint8_t *protobuf_double(uint8_t *out, uint32_t field, double number);

/* The header of a string or message of this size, which the caller writes. */
HOT uint8_t *protobuf_header(uint8_t *out, uint32_t field, size_t size)
{
	return protobuf_varint(protobuf_varint(out, field << 3 | WIRE_BYTES),
			       size);
}

/* Start a message whose size is not known yet. Returns the start of its body.
 */
HOT uint8_t *protobuf_begin(uint8_t *out, uint32_t field)
{
	return protobuf_header(out, field, 0);
}

/* Move a body whose size takes more than the one byte that was left for it. */
uint8_t *protobuf_end_long(uint8_t *body, size_t size);

HOT uint8_t *protobuf_end(uint8_t *body, const uint8_t *end)
{
	const size_t size = (size_t)(end - body);

	if (size > 0x7f)
		return protobuf_end_long(body, size);
	body[-1] = (uint8_t)size;
	return body + size;
}

/* Bytes that are not UTF-8 are read as Latin-1, so the text can double. */
uint8_t *protobuf_text(uint8_t *out, uint32_t field, const char *text);

#endif
