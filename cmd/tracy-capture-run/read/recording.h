/* The file of the built-in recorder, as in tracyrec(5), and its reader. */
#ifndef TRACY_RECORDING_H
#define TRACY_RECORDING_H

#include <stdio.h>

#include "cmd/tracy-capture-run/record/tracyrec.h"
#include "cmd/tracy-capture-run/wire/stream.h"
#include "lib/base/array.h"
#include "lib/proc/task.h"

struct recording {
	const char *path;
	const struct release *release;
	struct welcome welcome;
	uint8_t welcome_bytes[WELCOME_MAX]; /* that, as it came */
	size_t welcome_length;
	enum end end; /* once it has been read to there */
	uint8_t end_flags;
	ARRAY(uint64_t) locations; /* as asked for so far, in order */

	/* If set, it is told how far the work is, and may call it off. */
	struct task *task;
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
