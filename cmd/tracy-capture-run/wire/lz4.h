/* Decoding LZ4 blocks, and writing blocks that hold only literals. */
#ifndef TRACY_LZ4_H
#define TRACY_LZ4_H

#include "lib/base/base.h"

enum {
	LZ4_HISTORY = 1 << 16, /* how far back a block may refer */
	LZ4_SLACK = 32,
};

/*
 * Decode an untrusted block to out. Matches may refer back as far as first.
 * Returns the end of the output, or NULL if the block is damaged or would pass
 * limit. LZ4_SLACK bytes must be accessible after the block and after limit.
 */
uint8_t *lz4_decode(const uint8_t *block, size_t size, const uint8_t *first,
		    uint8_t *out, const uint8_t *limit);

/*
 * Write the header that makes the next size bytes a block of literals. Returns
 * the end of the header.
 */
uint8_t *lz4_put_literal_header(uint8_t *out, size_t size);

#endif
