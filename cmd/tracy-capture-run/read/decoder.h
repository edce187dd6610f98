/*
 * Decode a recording's items into the events of its range. Times are
 * nanoseconds from the client's start. The client sends a name after the name's
 * first use, so names are known only once the recording has been read.
 */
#ifndef TRACY_DECODER_H
#define TRACY_DECODER_H

#include "cmd/tracy-capture-run/read/decoder-state.h"

/* Takes the first two modes. Prints an error and returns NULL on failure. */
struct decoder *decoder_open(struct recording *recording,
			     enum decoder_mode mode);
void decoder_close(struct decoder *decoder);

/* Returns false at the end, or when recording->failed is set. */
bool decoder_next(struct decoder *decoder, struct tracy_event *event);

/*
 * After the end, read again in one of the last two modes. Tracks and sites keep
 * their numbers, and all that the first pass found stays.
 */
void decoder_rewind(struct decoder *decoder, enum decoder_mode mode);

/* After the end, warn of the events that were past a limit. */
void decoder_warn(const struct decoder *decoder);

/* The start and the end of what the range selects of the recording. */
int64_t decoder_start(const struct decoder *decoder);
int64_t decoder_end(const struct decoder *decoder);

struct source_location decoder_location(const struct decoder *decoder,
					uint32_t site);

/* Returns NULL if the client never sent the track's name. */
const char *decoder_track_name(const struct decoder *decoder, uint32_t number);

#endif
