#include "lib/format/protobuf.h"

#include <string.h>

#include "lib/base/text.h"

enum {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
};

uint8_t *protobuf_varint(uint8_t *out, uint64_t number)
{
	for (; number > 0x7f; number >>= 7)
		*out++ = (uint8_t)(number | 0x80);
	*out++ = (uint8_t)number;
	return out;
}

uint8_t *protobuf_number(uint8_t *out, uint32_t field, uint64_t number)
{
	return protobuf_varint(protobuf_varint(out, field << 3 | WIRE_VARINT),
			       number);
}

uint8_t *protobuf_double(uint8_t *out, uint32_t field, double number)
{
	return mempcpy(protobuf_varint(out, field << 3 | WIRE_FIXED64), &number,
		       sizeof number);
}

uint8_t *protobuf_header(uint8_t *out, uint32_t field, size_t size)
{
	return protobuf_varint(protobuf_varint(out, field << 3 | WIRE_BYTES),
			       size);
}

uint8_t *protobuf_begin(uint8_t *out, uint32_t field)
{
	return protobuf_header(out, field, 0);
}

uint8_t *protobuf_end(uint8_t *body, const uint8_t *end)
{
	const size_t size = (size_t)(end - body);
	size_t more = 0;

	for (size_t rest = size; rest >>= 7;)
		more++;
	if (more)
		memmove(body + more, body, size);
	return protobuf_varint(body - 1, size) + size;
}

uint8_t *protobuf_text(uint8_t *out, uint32_t field, const char *text)
{
	uint8_t *const body = protobuf_begin(out, field);
	char *end = (char *)body;

	while (*text) {
		size_t length = utf8_length(text);

		if (!length)
			end = utf8_put(end, (uint8_t)*text++);
		while (length--)
			*end++ = *text++;
	}
	return protobuf_end(body, (uint8_t *)end);
}
