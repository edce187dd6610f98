#include "cmd/tracy-capture-run/export/native/lz4-encode.h"

#include "cmd/tracy-capture-run/wire/protocol.h"
#include "lib/base/hash.h"

enum {
	LONG = 15, /* in a token, means that more length bytes follow */
	MATCH_MIN = 4,
	HASH_BITS = 12,
	/* The format ends a block with literals, and allows no late match. */
	LAST_LITERALS = 5,
	LAST_MATCH = 16,
	MISSES_PER_STEP = 32, /* skip faster through bytes that do not repeat */
};

static size_t measure_match(const uint8_t *at, const uint8_t *earlier,
			    const uint8_t *limit)
{
	size_t length = MATCH_MIN;

	for (; at + length + 8 <= limit; length += 8) {
		const uint64_t difference =
			read64(at + length) ^ read64(earlier + length);

		if (difference)
			return length + (size_t)__builtin_ctzll(difference) / 8;
	}
	return length;
}

static uint8_t *put_literals(uint8_t *out, const uint8_t *bytes, size_t count)
{
	return mempcpy(lz4_put_literal_header(out, count), bytes, count);
}

static uint8_t *put_sequence(uint8_t *out, const uint8_t *literals,
			     size_t count, size_t distance, size_t length)
{
	uint8_t *const token = out;

	/* Most sequences have few literals, and a fixed copy needs no call. */
	if (count <= 8) {
		*out++ = (uint8_t)(count << 4);
		memcpy(out, literals, 8);
		out += count;
	} else {
		out = put_literals(out, literals, count);
	}
	*out++ = (uint8_t)distance;
	*out++ = (uint8_t)(distance >> 8);
	length -= MATCH_MIN;
	*token |= (uint8_t)(length < LONG ? length : LONG);
	if (length < LONG)
		return out;
	for (length -= LONG; length >= UINT8_MAX; length -= UINT8_MAX)
		*out++ = UINT8_MAX;
	*out++ = (uint8_t)length;
	return out;
}

size_t lz4_encode(const uint8_t *in, size_t size, uint8_t out[LZ4_OUTPUT_MAX])
{
	uint16_t positions[1 << HASH_BITS] = { 0 };
	uint8_t *end = out;
	size_t done = 0;

	for (size_t at = 1; at + LAST_MATCH <= size;) {
		uint16_t *slot = &positions[read64(in + at) * GOLDEN_RATIO >>
					    (64 - HASH_BITS)];
		const size_t earlier = *slot;

		*slot = (uint16_t)at;
		if (read32(in + earlier) != read32(in + at)) {
			at += 1 + (at - done) / MISSES_PER_STEP;
			continue;
		}

		const size_t length = measure_match(in + at, in + earlier,
						    in + size - LAST_LITERALS);

		end = put_sequence(end, in + done, at - done, at - earlier,
				   length);
		done = at += length;
	}
	return (size_t)(put_literals(end, in + done, size - done) - out);
}
