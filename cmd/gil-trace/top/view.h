/* The table of --top: what each thread has done since the last frame. */
#ifndef GIL_VIEW_H
#define GIL_VIEW_H

#include "cmd/gil-trace/record/target.h"

struct view_row {
	const struct thread_stats *thread; /* may be freed by the next frame */
	pid_t tid;
	int64_t held, waited;	  /* since tracing began */
	int held_now, waited_now; /* in tenths of a percent of the period */
};

/* Start with the time and no rows. The owner frees the rows' list. */
struct view {
	int64_t time; /* of the last frame */
	ARRAY(struct view_row) rows;
};

/* Start a new period, and draw the last one in at most `height` lines. */
void view_draw(struct view *view, const struct targets *targets, size_t height,
	       const char *quit_key);

#endif
