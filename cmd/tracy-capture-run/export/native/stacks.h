/* The call stacks of a .tracy file, with their frames and symbols. */
#ifndef TRACY_NATIVE_STACKS_H
#define TRACY_NATIVE_STACKS_H

#include "cmd/tracy-capture-run/export/native/trace.h"

/* The frames of a call stack, innermost first, as Tracy identifies them. */
typedef ARRAY(uint64_t) frame_ids;

/* A zeroed table is empty. */
struct stacks {
	frame_ids pending; /* came ahead of the current item */

	/* The rest is private. */
	struct hash by_hash, known_frames, script_frames, known_symbols;
	frame_ids addresses; /* the keys of known_frames */
	uint32_t count;
	uint64_t symbol_counts[2]; /* not inlined, and inlined */
	struct spool stacks, frames, symbols, frame_symbols;
};

/* These set the pending stack from a ROLE_STACK and a ROLE_SCRIPT_STACK. */
void native_stacks_note(struct trace *t, struct stacks *s,
			const struct item *item);
void native_stacks_note_script(struct trace *t, struct stacks *s,
			       const struct item *item);

/* Move the pending frames to the end of a list. */
void native_stacks_move_pending(struct trace *t, struct stacks *s,
				frame_ids *to);

/* Returns the number of a stack, or 0 if it is empty or past the limit. */
uint32_t native_stacks_add(struct trace *t, struct stacks *s,
			   const frame_ids *ids);
uint32_t native_stacks_take_pending(struct trace *t, struct stacks *s);

bool frame_is_in_kernel(uint64_t id);

/* Look up the frames and symbols. Call this after trace_finish(). */
void native_stacks_name(struct trace *t, struct stacks *s);

void native_stacks_write(struct output *out, const struct stacks *s);
void native_stacks_write_symbols(struct output *out, const struct stacks *s);
void native_stacks_free(struct stacks *s);

#endif
