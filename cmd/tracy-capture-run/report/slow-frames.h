/*
 * The worst frames, and the zones that made each longer than a usual one. A
 * zone's self time in a slow frame is compared with its mean in the frames
 * whose lengths are nearest the median.
 */
#ifndef TRACY_SLOW_FRAMES_H
#define TRACY_SLOW_FRAMES_H

#include "cmd/tracy-capture-run/report/format.h"
#include "cmd/tracy-capture-run/report/frames.h"
#include "cmd/tracy-capture-run/report/rows.h"

enum {
	USUAL_FRAMES = 200,
};

/* A frame in which self times are summed. */
struct frame_window {
	int64_t start, end;
	uint32_t column; /* its rank among the slow, or WORST_FRAMES if usual */
};

/* A zeroed struct has no slow frames. */
struct slow_frames {
	const struct frame_stats *set; /* borrowed */
	size_t count;		       /* so many of set->worst are slow */
	size_t usual_count;
	uint64_t median;
	struct frame_window windows[WORST_FRAMES + USUAL_FRAMES]; /* by time */
	int64_t gap_start, gap_end; /* a time that is known to have no window */
	ROWS(struct frame_zone) zones;
};

void slow_frames_choose(struct slow_frames *slow,
			const struct frame_stats *set);

/* Add a TRACY_EVENT_SELF_TIME. Returns false if memory runs out. */
bool slow_frames_add(struct slow_frames *slow, const struct tracy_event *event);

void slow_frames_print(FILE *out, const struct slow_frames *slow,
		       const struct decoder *decoder);
void slow_frames_write(struct json *json, const struct slow_frames *slow,
		       const struct decoder *decoder);

#endif
