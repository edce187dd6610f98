/*
 * Tracy's wire protocol. A client sends frames of items. Many items refer to a
 * name by a pointer, and the server sends a query to get the name. The client
 * dereferences the pointer in a query, so a wrong query crashes the user's
 * program. All numbers are little-endian, and nothing is aligned.
 */
#ifndef TRACY_PROTOCOL_H
#define TRACY_PROTOCOL_H

#include <string.h>

#include "lib/base/base.h"

#define HELLO "TracyPrf" /* followed by a 32-bit protocol number */

enum handshake {
	HANDSHAKE_WELCOME = 1,
	HANDSHAKE_MISMATCH,
	HANDSHAKE_TAKEN,
};

enum {
	HELLO_SIZE = sizeof HELLO - 1 + 4,
	QUERY_SIZE = 13,     /* a type, a pointer and a 32-bit argument */
	VALIDATION_SIZE = 5, /* of a ROLE_ZONE_VALIDATION */
	ZONE_SIZE_MAX = 17,  /* of a ROLE_ZONE or a ROLE_ZONE_END */
	FRAME_MAX = 256 << 10,
	BLOCK_MAX = FRAME_MAX + FRAME_MAX / 255 + 16, /* a frame, compressed */
};

enum query {
	QUERY_TERMINATE, /* in an item_type: the item needs no query */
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

/* What an item means to us. Items of several releases share a role. */
enum role {
	ROLE_NONE, /* this release has no such item */
	ROLE_OTHER,
	ROLE_THREAD, /* sets the thread of the items that follow */
	ROLE_ZONE,
	ROLE_DYNAMIC_ZONE, /* the previous item holds its source location */
	ROLE_ZONE_END,
	ROLE_ZONE_VALIDATION, /* precedes each start and end from the C API */
	ROLE_ZONE_NAME,
	ROLE_ZONE_TEXT,
	ROLE_ZONE_VALUE,
	ROLE_ZONE_COLOR,
	ROLE_FRAME_MARK,
	ROLE_FRAME_START,
	ROLE_FRAME_END,
	ROLE_FRAME_IMAGE,
	ROLE_VSYNC,
	ROLE_PLOT_INTEGER,
	ROLE_PLOT_FLOAT,
	ROLE_PLOT_DOUBLE,
	ROLE_PLOT_CONFIG,
	ROLE_MESSAGE,
	ROLE_APP_INFO,
	ROLE_SECTION,
	ROLE_FIBER_ENTER,
	ROLE_FIBER_LEAVE,
	ROLE_LOCK,
	ROLE_LOCK_ANNOUNCE,
	ROLE_LOCK_TERMINATE,
	ROLE_LOCK_NAME,
	ROLE_LOCK_MARK,
	ROLE_MEMORY,
	ROLE_GPU_CONTEXT,
	ROLE_GPU_NAME,
	ROLE_GPU_ZONE, /* with no query, its source location is dynamic */
	ROLE_GPU_ZONE_END,
	ROLE_GPU_TIME,
	ROLE_GPU_CALIBRATION,
	ROLE_GPU_SYNC,
	ROLE_GPU_NOTE,
	/* These two keep the stack just sent for the next item with has_stack.
	 */
	ROLE_THREAD_STACK,
	ROLE_SERIAL_STACK,
	ROLE_SAMPLE,
	ROLE_HARDWARE_SAMPLE,
	ROLE_CONTEXT_SWITCH,
	ROLE_WAKEUP,
	ROLE_THREAD_PID,
	ROLE_TOPOLOGY,
	ROLE_POWER,
	ROLE_CLOCK, /* sent ten times a second, even if the program hangs */
	ROLE_CRASH,
	ROLE_CRASH_REPORT,
	ROLE_TERMINATE,

	/* Prefixes: these items carry data for an item that follows. */
	ROLE_TEXT,
	ROLE_SECOND_TEXT,
	ROLE_EXTERNAL_THREAD,
	ROLE_DYNAMIC_LOCATION,
	ROLE_STACK,
	ROLE_SCRIPT_STACK, /* frames by name, on top of any ROLE_STACK */
	ROLE_POOL_NAME,
	ROLE_IMAGE_DATA,

	/* Answers: these items reply to a query. */
	ROLE_NAME,
	ROLE_LOCATION,
	ROLE_STACK_FRAME, /* holds the number of subframes that follow */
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
	/*
	 * Its time or length is stored minus the range of the narrower forms.
	 */
	BIASED = 1,
	TAGGED = 2, /* the low byte of its pointer field is a tag */
};

/* What tells the items of one role apart. Hardware samples are numbered. */
enum variant {
	/* The lock events have the numbers that a .tracy file gives them. */
	LOCK_WAIT = 0,
	LOCK_OBTAIN,
	LOCK_RELEASE,
	LOCK_SHARED_WAIT,
	LOCK_SHARED_OBTAIN,
	LOCK_SHARED_RELEASE,

	MEMORY_ALLOC = 0,
	MEMORY_FREE,
	MEMORY_DISCARD, /* frees the whole pool that its pointer names */

	WITH_COLOR = 1, /* a message */
	AT_SWITCH = 1,	/* a sample that was taken at a context switch */
};

/* An item's time is a delta from the previous item on the same clock. */
enum item_clock {
	TIME_THREAD, /* restarts from 0 at each ROLE_THREAD */
	TIME_SERIAL,
	TIME_SYSTEM,
	TIME_GPU,
	ITEM_CLOCKS,
};

/*
 * The layout of one kind of item. Offsets count from the item's first byte,
 * which is its type number.
 */
struct item_type {
	_Alignas(16) uint8_t size; /* a table of these is indexed by a shift */
	uint8_t role;
	/*
	 * The query that the item needs or answers, and its pointer's offset.
	 */
	uint8_t query, pointer_at;
	uint8_t thread_at; /* 0 if it names no thread */
	/* The time since the previous item on its clock. */
	uint8_t delta_at, delta_size, clock;
	uint8_t variant;
	bool has_stack; /* a ROLE_SERIAL_STACK on that clock, or a
			   ROLE_THREAD_STACK */
	/* The size of the length field of its variable tail. */
	uint8_t length_size;
	uint8_t flags;
	/* The range of protocols that have it; 0 is no bound. */
	uint8_t since, before;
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
	AT_SYMBOL_SIZE = 13,
	AT_MEMORY_ADDRESS = 13, /* in a MEMORY_DISCARD, the pool's name */
	AT_MEMORY_SIZE = 21,	/* 48 bits */
	AT_GPU_THREAD = 9, /* of a zone's begin or end, as are the next two */
	AT_GPU_QUERY = 13,
	AT_GPU_CONTEXT = 15,
	AT_GPU_TIME_QUERY = 9,
};

struct release {
	const char *name;
	uint32_t protocol;
	uint16_t flags_at; /* the offset of the flags in its welcome */
};

/* The known releases, newest first. An entry with no name ends the list. */
extern const struct release releases[];

/* Returns NULL if the protocol is not in releases[]. */
const struct release *release_find(uint32_t protocol);

/* The name to show in messages: "Tracy 0.13", or "Tracy protocol 90". */
struct release_name {
	char text[32];
} release_name(uint32_t protocol);

/* The number of a query on the wire, and the query that a number stands for. */
uint8_t release_query_number(const struct release *release, enum query query);
enum query release_query(const struct release *release, uint8_t number);

/* Fill types with the release's items, indexed by type number. */
void release_list_items(const struct release *release,
			struct item_type types[256]);

/* The welcome is the first message that a client sends. */
enum {
	WELCOME_MAX = 1200,
	WELCOME_ON_DEMAND = 1 << 0,
	WELCOME_SENDS_CODE = 1 << 2,
};

struct welcome {
	double ns_per_tick;
	uint64_t start; /* in ticks */
	/* The start or, for an on-demand client, the time of the connection. */
	uint64_t first_tick;
	uint64_t earlier_frames; /* that an on-demand client did not send */
	uint32_t pid;
	bool on_demand;
	char program[64];
};

/*
 * The size of a welcome. It may grow once the bytes given include the flags,
 * because an on-demand client sends more.
 */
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
