#include "cmd/tracy-capture-run/wire/lz4.h"

#include <string.h>

enum {
	LONG = 15, /* in a token, means that more length bytes follow */
	MATCH_MIN = 4,
};

/*
 * Copy in 8-byte words, reading and writing up to 16 bytes past the end. The
 * source and the destination must be at least 8 bytes apart.
 */
static void wild_copy(uint8_t *to, const uint8_t *from, size_t size)
{
	const uint8_t *const end = to + size;

	do {
		uint64_t word;

		memcpy(&word, from, 8);
		memcpy(to, &word, 8);
		memcpy(&word, from + 8, 8);
		memcpy(to + 8, &word, 8);
		from += 16;
		to += 16;
	} while (to < end);
}

/*
 * If the length runs off the block, return one that fails every bounds check.
 */
static size_t read_long_length(const uint8_t **in, const uint8_t *end,
			       size_t length)
{
	while (*in < end) {
		length += **in;
		if (*(*in)++ != UINT8_MAX)
			return length;
	}
	return SIZE_MAX / 2;
}

uint8_t *lz4_decode(const uint8_t *block, size_t size, const uint8_t *first,
		    uint8_t *out, const uint8_t *limit)
{
	for (const uint8_t *in = block, *const end = in + size; in < end;) {
		const unsigned token = *in++;
		size_t length = token >> 4;

		if (length == LONG)
			length = read_long_length(&in, end, length);
		if (length > (size_t)(end - in) ||
		    length > (size_t)(limit - out))
			return NULL;
		wild_copy(out, in, length);
		in += length;
		out += length;
		if (end - in < 2)
			return in == end ? out : NULL;

		const size_t distance = in[0] | (size_t)in[1] << 8;

		in += 2;
		length = token & LONG;
		if (length == LONG)
			length = read_long_length(&in, end, length);
		length += MATCH_MIN;
		if (!distance || distance > (size_t)(out - first) ||
		    length > (size_t)(limit - out))
			return NULL;
		if (distance >= 8)
			wild_copy(out, out - distance, length);
		else
			for (size_t i = 0; i < length; i++)
				out[i] = (out - distance)[i];
		out += length;
	}
	return NULL;
}

uint8_t *lz4_put_literal_header(uint8_t *out, size_t size)
{
	*out++ = (uint8_t)((size < LONG ? size : LONG) << 4);
	if (size < LONG)
		return out;
	for (size -= LONG; size >= UINT8_MAX; size -= UINT8_MAX)
		*out++ = UINT8_MAX;
	*out++ = (uint8_t)size;
	return out;
}
