#include "cmd/gil-trace/cpython/remote-gil.h"

#include <stdlib.h>

#define INTERVAL_MAX UINT64_C(100000000000) /* microseconds */

enum {
	THREAD_INTERPRETER = 16, /* in a thread state, in every release */
	STATE_WORDS = sizeof(struct gil_state) / 8,
	INTERPRETER_REACH = 128 << 10, /* the highest offset of its GIL */
	INTERPRETERS_MAX = 1024,
};

static bool is_plausible(const struct gil_state *state)
{
	return state->interval <= INTERVAL_MAX && state->locked <= 1 &&
	       !state->padding && state->switches &&
	       state->switches < UINT64_C(1) << 40 &&
	       state->holder > UINT16_MAX && state->holder % 8 == 0 &&
	       state->holder < UINT64_C(1) << 56;
}

/* From 3.12 on, a GIL lies inside the interpreter of its last holder. */
bool remote_is_gil(const struct remote *remote, uint64_t cond)
{
	struct gil_state state;

	return remote_read(remote, cond - sizeof state, &state, sizeof state) &&
	       is_plausible(&state) &&
	       cond - remote_word(remote, state.holder + THREAD_INTERPRETER) <
		       INTERPRETER_REACH;
}

static bool contains(const uint64_t *words, size_t count, uint64_t wanted)
{
	while (count && words[count - 1] != wanted)
		count--;
	return count;
}

/*
 * The GIL's offset differs between micro releases, so search _PyRuntime for it.
 * Returns 0 unless exactly one place looks like a GIL.
 */
static uint64_t search_runtime(const struct remote *remote)
{
	const struct python *python = remote->python;
	const uint64_t start = python->runtime + python->layout.gil_from;
	const size_t count = python->layout.gil_range / 8;
	uint64_t *words = malloc(8 * count), cond = 0;
	int matches = 0;

	if (!words || !remote_read(remote, start, words, 8 * count)) {
		free(words);
		return 0;
	}
	for (size_t i = 0; i + STATE_WORDS <= count; i++) {
		const uint64_t address = start + 8 * i;
		const struct gil_state state = { words[i], words[i + 1],
						 (uint32_t)words[i + 2],
						 (uint32_t)(words[i + 2] >> 32),
						 words[i + 3] };

		/* In 3.12 the interpreter also points at its GIL. */
		if (is_plausible(&state) &&
		    (python->minor < 12 || contains(words, count, address))) {
			cond = address + sizeof state;
			matches++;
		}
	}
	free(words);
	return matches == 1 ? cond : 0;
}

/* The main interpreter is the last in the list. */
static uint64_t follow_debug_offsets(struct remote *remote)
{
	const struct python *python = remote->python;
	const struct gil_path *path = &python->gil_path;
	uint64_t main = remote_word(remote,
				    python->runtime + path->interpreters_head),
		 next;

	for (int i = 0;
	     i < INTERPRETERS_MAX &&
	     (next = remote_word(remote, main + path->interpreter_next));
	     i++)
		main = next;
	if (main - python->runtime >= python->runtime_size)
		return 0;
	if (python->free_threaded)
		remote->enabled_flag = main + path->gil; /* the first field */
	return main + path->holder - offsetof(struct gil_state, holder) +
	       sizeof(struct gil_state);
}

uint64_t remote_find_gil(struct remote *remote)
{
	if (remote->fd < 0)
		return 0;
	return remote->python->gil_path.holder ? follow_debug_offsets(remote)
					       : search_runtime(remote);
}

bool remote_read_gil(struct remote *remote, uint64_t cond,
		     struct gil_state *state)
{
	if (!remote_read(remote, cond - sizeof *state, state, sizeof *state))
		return false;
	/*
	 * `locked` is -1 before the GIL is created and after it is destroyed.
	 */
	state->locked = state->locked == 1;
	if (!remote->modules)
		remote->interpreter =
			remote_word(remote, state->holder + THREAD_INTERPRETER);
	return true;
}

/*
 * The flag is INT32_MAX when the GIL is on for good. A smaller number counts
 * the imports in progress, for which the GIL is on only briefly.
 */
void remote_gil_is_off(const struct remote *remote, bool *off)
{
	int32_t enabled;

	if (remote_read(remote, remote->enabled_flag, &enabled, sizeof enabled))
		*off = enabled != INT32_MAX;
}
