#include "lib/format/protobuf.h"

#include <string.h>

#include "lib/base/text.h"

uint8_t *protobuf_double(uint8_t *out, uint32_t field, double number)
{
	return mempcpy(protobuf_varint(out, field << 3 | WIRE_FIXED64), &number,
		       sizeof number);
}

uint8_t *protobuf_end_long(uint8_t *body, size_t size)
{
	size_t more = 0;

	for (size_t rest = size; rest >>= 7;)
		more++;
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
