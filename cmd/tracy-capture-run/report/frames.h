/* The lengths of one set of frames. Times are nanoseconds. */
#ifndef TRACY_FRAMES_H
#define TRACY_FRAMES_H

#include "cmd/tracy-capture-run/read/event.h"

enum {
	WORST_FRAMES = 10,
};

struct frame_time {
	int64_t start;
	uint64_t length;
};

struct numbered_frame {
	struct frame_time time;
	uint64_t number;
};

/* A zeroed struct has no frames. */
struct frame_stats {
	uint64_t count, total;
	/*
	 * Past about a million frames, this holds a sample: about one frame in
	 * 2 to the power of halvings.
	 */
	ARRAY(struct frame_time) times;
	unsigned halvings;
	struct numbered_frame worst[WORST_FRAMES]; /* the longest first */
};

/* Returns false if memory runs out. */
bool frames_add(struct frame_stats *set, const struct tracy_event *event);

/* Sort the times by length, after the last frame has been added. */
void frames_finish(struct frame_stats *set);

/* The length that this percentage of the frames do not exceed. */
uint64_t frame_percentile(const struct frame_stats *set, unsigned percent);

#endif
