/*
 * The frames of a WebSocket (RFC 6455), as far as node's inspector uses them:
 * each message is one text frame. Nothing here reads or waits.
 */
#ifndef D8_WEBSOCKET_H
#define D8_WEBSOCKET_H

#include "lib/base/array.h"

enum {
	WEBSOCKET_MESSAGE_MAX = 256 << 20,
	WEBSOCKET_HEADER_MAX = 8, /* of a frame that we send */
};

/* What has been received. A zeroed one is empty; its owner frees bytes.list. */
struct websocket_input {
	ARRAY(char) bytes;
	size_t taken;	   /* the bytes before this have been decoded */
	const char *fault; /* NULL, or why no further message can come */
};

/*
 * Returns the next whole message, or NULL. It ends in a NUL, may be edited, and
 * lasts until the next call of websocket_reserve().
 */
char *websocket_take(struct websocket_input *in);

/* Make room to receive this many bytes at the end of in->bytes. */
bool websocket_reserve(struct websocket_input *in, size_t size);

/* Write the header that goes before a client's text, and return its size. */
size_t websocket_header(uint8_t out[WEBSOCKET_HEADER_MAX], uint16_t length);

#endif
