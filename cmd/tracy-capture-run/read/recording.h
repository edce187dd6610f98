/* The file of the built-in recorder, as in tracyrec(5), and its reader. */
#ifndef TRACY_RECORDING_H
#define TRACY_RECORDING_H

#include <stdio.h>

#include "cmd/tracy-capture-run/wire/stream.h"
#include "lib/base/array.h"

#define RECORDING_EXTENSION ".tracyrec"

/* A chunk starts with 32 bits: its kind in the top 8, and its size. */
enum chunk {
	CHUNK_FRAME = 0, /* so that a frame is just as the client sent it */
	CHUNK_WELCOME = 'W',
	CHUNK_QUERIES = 'Q',
	CHUNK_END = 'E',
};

/* Why a recording ends. The first byte of CHUNK_END, but for the last two. */
enum end {
	END_FINISHED, /* the client said so */
	END_HUNG_UP,  /* it went without a word */
	END_STOPPED,  /* we went */
	END_CUT,
	END_DAMAGED,
};

/* What else the recorder knew. The second byte of CHUNK_END, if it has one. */
enum end_flag {
	END_LAUNCHED = 1 << 0, /* the recorder ran the command */
	END_DIED = 1 << 1,     /* the client's process was seen to be gone */
	END_STALLED = 1 << 2,  /* the recorder hung up on a silent connection */
};

void recording_write_start(FILE *out, uint32_t protocol);
void recording_write_chunk(FILE *out, enum chunk kind, const void *bytes,
			   size_t size);

struct recording {
	const char *path;
	const struct release *release;
	struct welcome welcome;
	uint8_t greeting[WELCOME_MAX]; /* that, as it came */
	size_t greeting_size;
	enum end end; /* once it has been read to there */
	uint8_t end_flags;
	ARRAY(uint64_t) locations; /* as asked for so far, in order */

	/* If set, it is told how far the work is, and may call it off. */
	bool (*may_go_on)(void *context, double done);
	void *context;
	bool failed; /* called off, or out of memory; it has been said */

	/* The rest is the reader's. */
	FILE *file;
	int64_t size, first_chunk;
	int64_t unread_at; /* where bytes follow CHUNK_END, or 0 */
	bool is_joined;	   /* those bytes are another recording */
	uint32_t chunks;
	struct stream stream;
	uint8_t block[BLOCK_MAX + LZ4_SLACK];
};

/* NULL once it has said why. The path has to last. */
struct recording *recording_open(const char *path);
void recording_close(struct recording *r);
void recording_rewind(struct recording *r);

bool recording_next_frame(struct recording *r);

static inline bool recording_next(struct recording *r, struct item *item)
{
	while (!stream_next(&r->stream, item))
		if (!recording_next_frame(r))
			return false;
	return true;
}

/* Once it has been read, warn of each way in which it is incomplete. */
void recording_warn(const struct recording *r);

#endif
