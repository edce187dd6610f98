/*
 * Reads the Python stack of a thread, with lines, while the thread runs on. A
 * thread is given by the address of its thread state.
 */
#ifndef GIL_REMOTE_STACK_H
#define GIL_REMOTE_STACK_H

#include "cmd/gil-trace/cpython/remote.h"
#include "cmd/gil-trace/cpython/stack-table.h"

/* What has been learnt about one process. A zeroed cache is empty. */
struct stack_cache {
	struct hash frames; /* the table's frame for an instruction */
	struct hash roots; /* the outermost frame last seen in a thread state */
	struct hash tids;  /* the place of a thread in `states`, from 1 */
	ARRAY(uint64_t) states;
};

void stack_cache_clear(struct stack_cache *cache);

/* The index is 0 if the stack is torn, or if no Python code is running. */
struct stack_sample {
	uint32_t index;
	enum stack_flaw flaw;
};

struct stack_sample remote_stack(const struct remote *remote,
				 struct stack_cache *cache,
				 struct stack_table *table, uint64_t state);

/* The id of a thread state's thread, or 0. */
pid_t remote_state_tid(struct remote *remote, uint64_t state);

/* The thread state that the last listing gave a thread, or 0 if it is outdated.
 */
uint64_t remote_cached_state(struct remote *remote,
			     const struct stack_cache *cache, pid_t tid);

/* List the thread states of the interpreter that this one belongs to. */
void remote_list_states(struct remote *remote, struct stack_cache *cache,
			uint64_t state);

#endif
