/*
 * Encodes protocol buffers in memory. Each function writes at out, where the
 * caller has made room, and returns the end of what it wrote.
 */
#ifndef PROTOBUF_H
#define PROTOBUF_H

#include "lib/base/base.h"

enum {
	PROTOBUF_FIELD_MAX = 12, /* the size of a number, or of a header */
};

uint8_t *protobuf_varint(uint8_t *out, uint64_t number);
uint8_t *protobuf_number(uint8_t *out, uint32_t field, uint64_t number);
uint8_t *protobuf_double(uint8_t *out, uint32_t field, double number);

/* The header of a string or message of this size, which the caller writes. */
uint8_t *protobuf_header(uint8_t *out, uint32_t field, size_t size);

/*
 * A message whose size is not known yet. protobuf_begin() returns the start of
 * the body, and protobuf_end() may move the body to make room for its size.
 */
uint8_t *protobuf_begin(uint8_t *out, uint32_t field);
uint8_t *protobuf_end(uint8_t *body, const uint8_t *end);

/* Bytes that are not UTF-8 are read as Latin-1, so the text can double. */
uint8_t *protobuf_text(uint8_t *out, uint32_t field, const char *text);

#endif
