/* The threads, fibers, sets of frames and GPU queues of a recording. */
#ifndef TRACY_TRACKS_H
#define TRACY_TRACKS_H

#include "cmd/tracy-capture-run/read/annotations.h"
#include "cmd/tracy-capture-run/read/answers.h"

/* The kind of a GPU context's track, of which each thread has its own. */
#define TRACK_GPU QUERIES

struct open_zone {
	uint32_t site, path;
	int64_t start, in_children;
	struct annotations *annotations; /* usually NULL */
};

struct track {
	enum query kind;
	/*
	 * The thread id or pointer that its name is queried by. A GPU track has
	 * the pair of its context and its thread id.
	 */
	uint64_t key;
	bool is_used;

	/* The rest changes as the recording is read. */
	ARRAY(struct open_zone) stack;
	uint32_t fiber;	    /* the track that a thread's zones go to now */
	uint32_t callstack; /* the latest that the thread sent */
	uint32_t gpu_zone;  /* the innermost that is open */
	bool in_frame;
	uint64_t frames;   /* how many have begun */
	int64_t last_edge; /* the latest start or end of a zone or frame */
};

/* A zeroed table is empty. */
struct tracks {
	struct track *list;
	size_t count, room;
	struct hash index[TRACK_GPU + 1];
};

/*
 * The number of a track, which is added if it is new. Track 0 must be added
 * first. It stands in for any that cannot be added, and r->failed is then set.
 */
uint32_t tracks_find(struct tracks *tracks, struct recording *r,
		     enum query kind, uint64_t key);

/* Prepare to read the recording again. The tracks keep their numbers. */
void tracks_rewind(struct tracks *tracks);
void tracks_free(struct tracks *tracks);

#endif
