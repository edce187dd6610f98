/* The GIL itself, and what its holder is doing. */
#include <stdio.h>
#include <stdlib.h>

#include "cmd/gil-trace/cpython/remote.h"
#include "lib/base/path.h"

#define INTERVAL_MAX UINT64_C(100000000000) /* microseconds */

enum {
	THREAD_INTERPRETER = 16, /* an offset that no release has moved */
	STATE_WORDS = sizeof(struct gil_state) / 8,
	INTERPRETER_REACH = 128 << 10, /* how far into one its GIL can be */
	INTERPRETERS_MAX = 1024,
	FRAMES_MAX = 4,
	TAG_BITS = 3, /* of a reference on the stack, from 3.14 */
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
bool peek_is_gil(const struct peek *peek, uint64_t cond)
{
	struct gil_state state;

	return peek_bytes(peek, cond - sizeof state, &state, sizeof state) &&
	       is_plausible(&state) &&
	       cond - peek_word(peek, state.holder + THREAD_INTERPRETER) <
		       INTERPRETER_REACH;
}

static bool contains(const uint64_t *words, size_t count, uint64_t wanted)
{
	while (count && words[count - 1] != wanted)
		count--;
	return count;
}

/* Offsets move between micro releases. Anything but one match is no answer. */
static uint64_t search_runtime(const struct peek *peek)
{
	const struct python *python = peek->python;
	const uint64_t start = python->runtime + python->layout.gil_from;
	const size_t count = python->layout.gil_range / 8;
	uint64_t *words = malloc(8 * count), cond = 0;
	int matches = 0;

	if (!words || !peek_bytes(peek, start, words, 8 * count)) {
		free(words);
		return 0;
	}
	for (size_t i = 0; i + STATE_WORDS <= count; i++) {
		const uint64_t address = start + 8 * i;
		const struct gil_state state = { words[i], words[i + 1],
						 (uint32_t)words[i + 2],
						 (uint32_t)(words[i + 2] >> 32),
						 words[i + 3] };

		/* In 3.12 the interpreter also points at it. */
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
static uint64_t follow_debug_offsets(struct peek *peek)
{
	const struct python *python = peek->python;
	const struct gil_path *path = &python->gil_path;
	uint64_t main = peek_word(peek,
				  python->runtime + path->interpreters_head),
		 next;

	for (int i = 0; i < INTERPRETERS_MAX &&
			(next = peek_word(peek, main + path->interpreter_next));
	     i++)
		main = next;
	if (main - python->runtime >= python->runtime_size)
		return 0;
	if (python->free_threaded)
		peek->enabled_flag = main + path->gil; /* its first field */
	return main + path->holder - offsetof(struct gil_state, holder) +
	       sizeof(struct gil_state);
}

uint64_t peek_find_gil(struct peek *peek)
{
	if (peek->fd < 0)
		return 0;
	return peek->python->gil_path.holder ? follow_debug_offsets(peek)
					     : search_runtime(peek);
}

bool peek_gil(struct peek *peek, uint64_t cond, struct gil_state *state)
{
	if (!peek_bytes(peek, cond - sizeof *state, state, sizeof *state))
		return false;
	/* Before the GIL is made, and after the end, this is -1. */
	state->locked = state->locked == 1;
	if (!peek->modules)
		peek->interpreter =
			peek_word(peek, state->holder + THREAD_INTERPRETER);
	return true;
}

/* A smaller number counts the imports for which it is on for the moment. */
void peek_gil_is_off(const struct peek *peek, bool *off)
{
	int32_t enabled;

	if (peek_bytes(peek, peek->enabled_flag, &enabled, sizeof enabled))
		*off = enabled != INT32_MAX;
}

pid_t peek_holder(struct peek *peek, const struct gil_state *state)
{
	return peek_tid(
		peek, peek_word(peek, state->holder +
					      peek->python->layout.thread_id));
}

static bool describe_code(const struct peek *peek, uint64_t code, char *out,
			  size_t size)
{
	const struct layout *layout = &peek->python->layout;
	char name[80], file[64];

	if (!peek_has_type(peek, code, peek->python->code_type) ||
	    !peek_string(peek, peek_word(peek, code + layout->code_name), name,
			 sizeof name) ||
	    !peek_string(peek, peek_word(peek, code + layout->code_file), file,
			 sizeof file))
		return false;
	snprintf(out, size, "%s (%s:%d)", name, path_base(file),
		 (int32_t)peek_word(peek, code + layout->code_line));
	return true;
}

bool peek_function(const struct peek *peek, const struct gil_state *state,
		   char *out, size_t size)
{
	const struct layout *layout = &peek->python->layout;
	uint64_t frame = peek_word(peek, state->holder + layout->frame);

	if (layout->cframe_frame >= 0)
		frame = peek_word(peek, frame + (uint64_t)layout->cframe_frame);
	/* The frames through which C calls Python have no code. */
	for (int i = 0; frame && i < FRAMES_MAX; i++) {
		if (describe_code(peek,
				  peek_word(peek, frame + layout->frame_code) &
					  ~(uint64_t)TAG_BITS,
				  out, size))
			return true;
		frame = peek_word(peek, frame + layout->frame_previous);
	}
	return false;
}
