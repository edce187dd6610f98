/*
 * Tracy's wire protocol. A client sends items, and names much by a pointer that
 * we have to ask about. It follows that pointer, so a wrong query crashes it.
 * All numbers are little-endian, and nothing is aligned.
 */
#ifndef TRACY_PROTOCOL_H
#define TRACY_PROTOCOL_H

#include <string.h>

#include "lib/base/base.h"

#define HELLO "TracyPrf" /* and then the protocol's number, in 32 bits */

enum handshake {
	HANDSHAKE_WELCOME = 1,
	HANDSHAKE_MISMATCH,
	HANDSHAKE_TAKEN,
};

enum {
	HELLO_SIZE = sizeof HELLO - 1 + 4,
	QUERY_SIZE = 13, /* its type, a pointer, and 32 bits more */
	FRAME_MAX = 256 << 10,
	BLOCK_MAX = FRAME_MAX + FRAME_MAX / 255 + 16, /* a frame, compressed */
};

enum query {
	QUERY_TERMINATE, /* in a table: nothing to ask */
	QUERY_STRING,
	QUERY_THREAD,
	QUERY_LOCATION,
	QUERY_PLOT,
	QUERY_FRAME_SET,
	QUERY_PARAMETER,
	QUERY_FIBER,
	QUERY_EXTERNAL_THREAD,
	QUERY_DISCONNECT,
	QUERY_STACK_FRAME,
	QUERY_SYMBOL,
	QUERY_SYMBOL_CODE,
	QUERY_SOURCE_CODE,
	QUERY_DATA,
	QUERY_DATA_PART,
	QUERIES,
};

/* What an item is to us. */
enum role {
	ROLE_NONE, /* this release has no such item */
	ROLE_OTHER,
	ROLE_THREAD, /* that the next items are of */
	ROLE_ZONE,
	ROLE_DYNAMIC_ZONE, /* its location came just before */
	ROLE_ZONE_END,
	ROLE_ZONE_NAME,
	ROLE_ZONE_TEXT,
	ROLE_ZONE_VALUE,
	ROLE_FRAME_MARK,
	ROLE_FRAME_START,
	ROLE_FRAME_END,
	ROLE_PLOT_INTEGER,
	ROLE_PLOT_FLOAT,
	ROLE_PLOT_DOUBLE,
	ROLE_MESSAGE,
	ROLE_FIBER_ENTER,
	ROLE_FIBER_LEAVE,
	ROLE_LOCK,
	ROLE_MEMORY,
	ROLE_GPU_ZONE,
	ROLE_SAMPLE,
	ROLE_CONTEXT_SWITCH,
	ROLE_CLOCK, /* ten times a second, even while the program hangs */
	ROLE_CRASH,
	ROLE_CRASH_REPORT,
	ROLE_TERMINATE,

	/* From here on, it belongs to an item that follows. */
	ROLE_TEXT,
	ROLE_SECOND_TEXT,
	ROLE_EXTERNAL_THREAD,
	ROLE_DYNAMIC_LOCATION,
	ROLE_STACK,
	ROLE_PAYLOAD,

	/* From here on, it answers a query. */
	ROLE_NAME,
	ROLE_LOCATION,
	ROLE_STACK_FRAME, /* and that many subframes follow */
	ROLE_SUBFRAME,
	ROLE_SYMBOL,
	ROLE_GROUP_HINT, /* may come after a thread's name */
	ROLE_NOTHING,
	ROLE_NO_SOURCE,
	ROLE_NO_CODE,
	ROLES,

	FIRST_PREFIX = ROLE_TEXT,
	FIRST_ANSWER = ROLE_NAME,
};

enum item_flag {
	BIASED = 1, /* its time or length counts from where a narrower ends */
	TAGGED = 2, /* its pointer is shifted by a byte */
};

/* Offsets count from the item's first byte, which is its number. */
struct item_type {
	uint8_t size;
	uint8_t role;
	uint8_t query, pointer_at; /* of an answer, the query that it is to */
	uint8_t thread_at;	   /* 0 if it names no thread */
	uint8_t delta_at, delta_size; /* since the thread's last such item */
	uint8_t length_size;	      /* of the bytes that follow it */
	uint8_t flags;
	uint8_t since, before; /* the protocols that have it; 0 is any */
};

/* Offsets that are the same in all releases. */
enum {
	AT_FIRST = 1, /* the time, pointer or thread of most items */
	AT_SECOND = 9,
	AT_PLOT_VALUE = 17,
	AT_LOCATION_FUNCTION = 9,
	AT_LOCATION_FILE = 17,
	AT_LOCATION_LINE = 25,
	AT_SUBFRAME_COUNT = 9,
	AT_SYMBOL = 5,
};

struct release {
	const char *name;
	uint32_t protocol;
	uint16_t flags_at; /* in its welcome; 0 if we know only its name */
};

/* The newest is first, and one with no name ends them. */
extern const struct release releases[];

/* NULL if we do not even know its name. */
const struct release *release_find(uint32_t protocol);

/* For people: "Tracy 0.13", or "Tracy protocol 90". */
struct release_name {
	char text[32];
} release_name(uint32_t protocol);

void release_list_items(const struct release *release,
			struct item_type types[256]);

/* The client's first words. Each needs a release that we can read. */
enum {
	WELCOME_MAX = 1200,
	WELCOME_ON_DEMAND = 1 << 0,
	WELCOME_SENDS_CODE = 1 << 2,
};

struct welcome {
	double ns_per_tick;
	uint64_t start; /* in ticks */
	uint64_t
		first_tick; /* that is recorded; on demand, of the connection */
	uint32_t pid;
	bool on_demand;
	char program[64];
};

/* How long it is, as far as can be told from the bytes that are there. */
size_t welcome_size(const struct release *release, const uint8_t *bytes,
		    size_t size);
struct welcome welcome_parse(const struct release *release,
			     const uint8_t *bytes);

#define DEFINE_READER(bits)                                                    \
	static inline uint##bits##_t read##bits(const uint8_t *at)             \
	{                                                                      \
		uint##bits##_t number;                                         \
                                                                               \
		memcpy(&number, at, sizeof number);                            \
		return number;                                                 \
	}

DEFINE_READER(16)
DEFINE_READER(32)
DEFINE_READER(64)

#endif
