/* A fast LZ4 compressor, for blocks that do not refer to earlier ones. */
#ifndef TRACY_LZ4_ENCODE_H
#define TRACY_LZ4_ENCODE_H

#include "cmd/tracy-capture-run/wire/lz4.h"

enum {
	LZ4_INPUT_MAX = 1 << 16,
	LZ4_OUTPUT_MAX = LZ4_INPUT_MAX + LZ4_INPUT_MAX / 255 + 16 + LZ4_SLACK,
};

/* Compress up to LZ4_INPUT_MAX bytes, and return the size of the block. */
size_t lz4_encode(const uint8_t *in, size_t size, uint8_t out[LZ4_OUTPUT_MAX]);

#endif
