/* Our LZ4 code, checked against liblz4. */
#include <lz4.h>
#include <lz4hc.h>

#include "cmd/tracy-capture-run/export/native/lz4-encode.h"
#include "cmd/tracy-capture-run/wire/stream.h"
#include "tests/support/test.h"

/* Fill with random bytes, and with repeats of every distance and length. */
static void fill(char *bytes, size_t size)
{
	for (size_t at = 0; at < size;) {
		const size_t distance = 1 + draw(1U << draw(18));
		const bool repeats = draw(3) && distance <= at;

		for (size_t n = draw(1U << draw(11)); n-- && at < size; at++)
			bytes[at] = (char)(repeats ? bytes[at - distance]
						   : (int)draw(256));
	}
}

static struct stream stream;
static char block[BLOCK_MAX + LZ4_SLACK];

static const struct {
	const char *name;
	bool high_compression;
} encoders[] = { { "fast", false }, { "high compression", true } };

TEST_ROWS(chain_of_blocks_decodes_to_what_was_encoded, encoders)
{
	static char plain[8 << 20];
	LZ4_stream_t *fast = LZ4_createStream();
	LZ4_streamHC_t *tight = LZ4_createStreamHC();

	fill(plain, sizeof plain);
	stream_open(&stream, releases);
	for (size_t at = 0, size; at + FRAME_MAX <= sizeof plain; at += size) {
		size = draw(8) ? 1 + draw(1U << draw(19)) : FRAME_MAX;

		const int length =
			encoders[row].high_compression
				? LZ4_compress_HC_continue(tight, plain + at,
							   block, (int)size,
							   BLOCK_MAX)
				: LZ4_compress_fast_continue(fast, plain + at,
							     block, (int)size,
							     BLOCK_MAX, 1);

		stream_feed(&stream, (uint8_t *)block, (size_t)length);
		ck_assert(!stream.damaged);
		ck_assert_int_eq(stream.end - stream.next, (int)size);
		ck_assert(!memcmp(stream.next, plain + at, size));
	}
	LZ4_freeStream(fast);
	LZ4_freeStreamHC(tight);
}

/* Tracy decodes into a buffer that a full block fills exactly. */
TEST(our_blocks_decode_in_liblz4)
{
	size_t total = 0, packed = 0;

	for (int round = 0; round < 300; round++) {
		const size_t size =
			round % 3 ? 1 + draw(1U << draw(17)) : LZ4_INPUT_MAX;
		char *plain = malloc(size), *again = malloc(size);

		fill(plain, size);

		const size_t length =
			lz4_encode((uint8_t *)plain, size, (uint8_t *)block);

		ck_assert_int_eq(LZ4_decompress_safe(block, again, (int)length,
						     (int)size),
				 (int)size);
		ck_assert(!memcmp(plain, again, size));
		total += size;
		packed += length;
		free(plain);
		free(again);
	}
	ck_assert_uint_lt(packed, total * 3 / 4);
}

/*
 * The two decoders may disagree on whether a block is valid: ours is more
 * lenient about how a block ends, and refuses a distance of 0.
 */
TEST(damaged_block_is_refused_or_decodes_as_in_liblz4)
{
	int agreed = 0, refused = 0;

	for (int round = 0; round < 20000; round++) {
		char plain[600], theirs[sizeof plain];
		uint8_t ours[sizeof plain + LZ4_SLACK];

		fill(plain, sizeof plain);

		const int whole = LZ4_compress_default(plain, block,
						       sizeof plain, BLOCK_MAX);
		const int size = draw(4) ? whole : (int)draw((uint32_t)whole);

		block[draw((uint32_t)whole)] = (char)draw(256);

		const int length =
			LZ4_decompress_safe(block, theirs, size, sizeof theirs);
		const uint8_t *end =
			lz4_decode((uint8_t *)block, (size_t)size, ours, ours,
				   ours + sizeof plain);

		refused += !end;
		if (!end || length < 0)
			continue;
		ck_assert_int_eq(end - ours, length);
		ck_assert(!memcmp(ours, theirs, (size_t)length));
		agreed++;
	}
	ck_assert_int_gt(agreed, 5000);
	ck_assert_int_gt(refused, 5000);
}

static const struct {
	const char *name;
	size_t size;
} plain_sizes[] = {
	{ "one byte", 1 },
	{ "largest length in the token", 14 },
	{ "length byte of 0", 15 },
	{ "length byte of 1", 16 },
	{ "largest single length byte", 269 },
	{ "second length byte of 0", 270 },
	{ "second length byte of 1", 271 },
	{ "whole frame", FRAME_MAX },
};

TEST_ROWS(liblz4_reads_our_literal_block, plain_sizes)
{
	static char plain[FRAME_MAX], theirs[FRAME_MAX];
	const size_t size = plain_sizes[row].size;

	fill(plain, size);

	const char *end = mempcpy(
		lz4_put_literal_header((uint8_t *)block, size), plain, size);

	ck_assert_int_le(end - block, BLOCK_MAX);
	ck_assert_int_eq(LZ4_decompress_safe(block, theirs, (int)(end - block),
					     FRAME_MAX),
			 (int)size);
	ck_assert(!memcmp(plain, theirs, size));
}
