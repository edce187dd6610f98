/* The sets of frames of a .tracy file, and the images of the main set. */
#ifndef TRACY_NATIVE_FRAMES_H
#define TRACY_NATIVE_FRAMES_H

#include "cmd/tracy-capture-run/export/native/trace.h"

struct frames {
	/*
	 * Whether the file starts in the middle of the run, as Tracy's
	 * on-demand traces do, and how many frames of the main set came before
	 * that.
	 */
	bool starts_late;
	uint64_t missed;

	/* The rest is private. */
	struct rows sets;
	uint32_t vsync_sets, image_count;
	uint64_t last_with_image;
	byte_array pixels; /* came ahead of the current item */
	struct spool images;
};

/* Add the main set, whose first frame ends when the client is initialised. */
void native_frames_open(struct trace *t, struct frames *f, int64_t initialised);

/* Add a frame's mark, start or end, a vsync, an image or an image's pixels. */
void native_frames_add(struct trace *t, struct frames *f,
		       const struct item *item);

/* Add the frames that never ended. */
void native_frames_finish(struct trace *t, struct frames *f);

void native_frames_write(struct output *out, const struct frames *f);
void native_frames_write_images(struct output *out, const struct frames *f);
void native_frames_free(struct frames *f);

#endif
