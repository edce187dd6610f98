/* The distinct call stacks of a recording, and the names of their frames. */
#ifndef TRACY_CALLSTACKS_H
#define TRACY_CALLSTACKS_H

#include "cmd/tracy-capture-run/read/answers.h"

enum {
	CALLSTACKS_BYTES_MAX = 64 << 20,
	CALLSTACK_DEPTH_MAX = 255,
};

/* A zeroed table is empty. Stack 0 has no frames. */
struct callstacks {
	ARRAY(uint64_t) words; /* each stack's depth, and then its addresses */
	struct hash index;
	bool is_full; /* a stack was not added, for a limit or lack of memory */
};

/* The number of the stack in a ROLE_STACK's tail. Numbers have gaps. */
uint32_t callstacks_intern(struct callstacks *stacks, struct tail tail);
void callstacks_free(struct callstacks *stacks);

/* The texts point into the answers, and are empty if they are unknown. */
struct stack_frame {
	uint64_t address, symbol;
	struct tail function, file, image;
	uint32_t line, symbol_size;
};

/*
 * List up to room frames of an address, and return how many: the functions that
 * were inlined there, innermost first, and then the one that holds them.
 */
size_t address_frames(const struct recording *recording,
		      const struct answers *answers, uint64_t address,
		      struct stack_frame *frames, size_t room);

/* The same for a whole stack. An address without a name gives one frame. */
size_t callstacks_frames(const struct callstacks *stacks, uint32_t number,
			 const struct recording *recording,
			 const struct answers *answers,
			 struct stack_frame *frames, size_t room);

#endif
