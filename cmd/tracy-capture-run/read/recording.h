/* Read a .tracyrec item by item. The file is not trusted. */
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
	/* The welcome as the client sent it. */
	uint8_t welcome_bytes[WELCOME_MAX];
	size_t welcome_length;
	enum end end; /* valid once the file has been read to its end */
	uint8_t end_flags;
	/* The source locations queried so far, in order. */
	ARRAY(uint64_t) locations;

	/*
	 * If the caller sets a task, reading shows progress and can be
	 * cancelled.
	 */
	struct task *task;
	/*
	 * What --range selects, in nanoseconds from the client's start; without
	 * it, 0 and INT64_MAX. The items are read whole in either case.
	 */
	int64_t from, to;
	bool failed; /* reading was abandoned, and an error has been printed */

	/* The rest is private. */
	FILE *file;
	int64_t size, first_chunk;
	int64_t unread_at; /* where bytes follow CHUNK_END, or 0 */
	bool is_joined;	   /* those bytes are another recording */
	uint32_t chunks;
	struct stream stream;
	uint8_t block[BLOCK_MAX + LZ4_SLACK];
};

/* Prints an error and returns NULL on failure. The path is not copied. */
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

/* Set r->failed if the range lies outside the times that the recording has. */
void recording_check_range(struct recording *r, int64_t first_time,
			   int64_t last_time);

/*
 * After reading to the end, warn of each way in which the file is incomplete.
 */
void recording_warn(const struct recording *r);

#endif
