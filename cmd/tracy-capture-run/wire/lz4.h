/* LZ4's block format. */
#ifndef TRACY_LZ4_H
#define TRACY_LZ4_H

#include "lib/base/base.h"

enum {
	LZ4_HISTORY = 1 << 16, /* how far back a block may refer */
	LZ4_SLACK = 32,
};

/*
 * Decode an untrusted block to out, which has history from first on. Returns
 * the end of what was written, or NULL if the block is damaged or too long.
 * Both the block and the limit need LZ4_SLACK bytes after them.
 */
uint8_t *lz4_decode(const uint8_t *block, size_t size, const uint8_t *first,
		    uint8_t *out, const uint8_t *limit);

/* What goes before that many plain bytes to make a block. Returns its end. */
uint8_t *lz4_put_literal_header(uint8_t *out, size_t size);

#endif
