/* The limits of what d8-perf --pid takes from an inspector. */
#include "cmd/d8-perf/attach/protocol.h"
#include "cmd/d8-perf/attach/websocket.h"
#include "tests/support/test.h"

#define BYTES(text) text, sizeof(text) - 1

static const struct {
	const char *name, *bytes;
	size_t size;
	const char *message, *fault;
} frames[] = {
	{ "short", BYTES("\x81\x02hi"), "hi" },
	{ "16-bit length", BYTES("\x81\x7e\0\x02hi"), "hi" },
	{ "64-bit length", BYTES("\x81\x7f\0\0\0\0\0\0\0\x02hi"), "hi" },
	{ "too long", BYTES("\x81\x7f\0\0\0\0\x10\0\0\x01"),
	  .fault = "256 MiB" },
	{ "fragment", BYTES("\x01\x02"), .fault = "not a whole text" },
	{ "masked", BYTES("\x81\x82"), .fault = "not a whole text" },
	{ "close", BYTES("\x88\0"), .fault = "closed" },
};

TEST_ROWS(frame_is_decoded_when_its_last_byte_arrives, frames)
{
	struct websocket_input in = { 0 };
	const char *message = NULL;

	for (size_t i = 0; i < frames[row].size; i++) {
		ck_assert(!message && !in.fault && websocket_reserve(&in, 1));
		in.bytes.list[in.bytes.count++] = frames[row].bytes[i];
		message = websocket_take(&in);
	}
	if (frames[row].fault)
		assert_has(in.fault, frames[row].fault);
	else
		assert_same(message, frames[row].message);
	free(in.bytes.list);
}

static const struct {
	const char *text, *fault;
} messages[] = {
	{ "{\"params\":{\"sessionId\":\"1\\\"\"}}", "not a number" },
	{ "{\"result\":{\"profile\":{\n}}}", "does not end its message" },
	{ "{\"id\":1,\"result\":{", "cut short" },
};

TEST_ROWS_BY(damaged_message_is_refused, messages, fault)
{
	struct protocol_message m;
	char text[80];

	snprintf(text, sizeof text, "%s", messages[row].text);
	assert_has(protocol_decode(&m, text), messages[row].fault);
}
