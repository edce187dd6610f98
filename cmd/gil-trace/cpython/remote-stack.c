#include "cmd/gil-trace/cpython/remote-stack.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/gil-trace/cpython/lines.h"

enum {
	/* A thread state starts with its two links in every release. */
	STATE_NEXT = 8,
	STATES_MAX = 4096,

	FRAME_HEAD = 112, /* these bytes hold every field that we read */
	CODE_HEAD = 256,
	PAGE = 4096,
	TAG_BITS = 3,		/* of a reference on the stack, from 3.14 */
	OWNED_BY_GENERATOR = 1, /* the owner of a frame, from 3.11 */
	FIRST_HIDDEN_OWNER = 3, /* of the frames through which C calls Python */
	BYTES_HEAD = 16,	/* the length and the hash of a bytes object */
	LINE_TABLE_MAX = 1 << 20,
	CACHE_MAX = 1 << 16,
	TRIES = 3,
};

struct raw_frame {
	uint64_t code, instruction;
	uint32_t copy; /* of the bytecode; free-threaded builds make several */
};

struct walk {
	const struct remote *remote;
	struct stack_cache *cache;
	struct stack_table *table;
	struct raw_frame raw[STACK_DEPTH_MAX]; /* the innermost is first */
	uint32_t frames[STACK_DEPTH_MAX];
	size_t depth;
	uint64_t root; /* the address of the last frame that was read */
	bool root_is_generator, is_cut, lacks_line;
};

void stack_cache_clear(struct stack_cache *cache)
{
	hash_free(&cache->frames);
	hash_free(&cache->roots);
	hash_free(&cache->tids);
	free(cache->states.list);
	*cache = (struct stack_cache){ 0 };
}

/* The offsets come from the target, so they may lie outside what was read. */
static uint64_t word_at(const uint8_t *bytes, size_t size, size_t offset)
{
	uint64_t word = 0;

	if (offset < size)
		memcpy(&word, bytes + offset,
		       size - offset < sizeof word ? size - offset
						   : sizeof word);
	return word;
}

/*
 * From 3.11 on, a frame's callers lie just below it. Reading from the start of
 * its page gets them all at one instant, and saves a system call for each.
 */
static bool copy_frames(struct walk *walk, uint64_t frame)
{
	const struct python *python = walk->remote->python;
	const struct layout *layout = &python->layout;
	uint8_t window[PAGE + FRAME_HEAD];
	uint64_t start = 0, last = 0;

	for (int i = 0; frame && i < STACK_DEPTH_MAX; i++) {
		if (frame < start || frame > last) {
			start = python->minor < 11 ? frame
						   : frame - frame % PAGE;
			last = frame;
			if (!remote_read(walk->remote, start, window,
					 (size_t)(last - start) + FRAME_HEAD))
				return false;
		}

		const uint8_t *head = window + (frame - start);
		const uint8_t owner =
			python->minor < 11
				? 0
				: (uint8_t)word_at(head, FRAME_HEAD,
						   layout->frame_owner);

		if (python->minor < 12 || owner < FIRST_HIDDEN_OWNER)
			walk->raw[walk->depth++] = (struct raw_frame){
				word_at(head, FRAME_HEAD, layout->frame_code) &
					~(uint64_t)TAG_BITS,
				word_at(head, FRAME_HEAD,
					layout->frame_instruction),
				layout->code_copies
					? (uint32_t)word_at(head, FRAME_HEAD,
							    layout->frame_copy)
					: 0,
			};
		walk->root = frame;
		walk->root_is_generator = owner == OWNED_BY_GENERATOR;
		frame = word_at(head, FRAME_HEAD, layout->frame_previous);
	}
	walk->is_cut = frame;
	return true;
}

/* In two-byte code units. Up to 3.9 a frame has bytes, and from 3.11 a pointer.
 */
static int64_t find_offset(const struct remote *remote,
			   const struct raw_frame *raw)
{
	const struct layout *layout = &remote->python->layout;
	uint64_t bytecode = raw->code + layout->code_bytecode;

	if (remote->python->minor < 11)
		return (int32_t)raw->instruction /
		       (remote->python->minor < 10 ? 2 : 1);
	/* The array of copies starts with its length. */
	if (raw->copy)
		bytecode = remote_word(
			remote,
			remote_word(remote, raw->code + layout->code_copies) +
				8 * (raw->copy + UINT64_C(1)));
	return (int64_t)(raw->instruction - bytecode) / 2;
}

static uint32_t read_line(const struct remote *remote, uint64_t object,
			  int32_t first_line, int64_t offset)
{
	const uint64_t head = object + remote->python->layout.bytes_length;
	const uint64_t size = remote_word(remote, head);
	uint8_t *bytes =
		size <= LINE_TABLE_MAX ? malloc((size_t)size + 1) : NULL;
	const struct line_table table = { remote->python->minor, first_line,
					  bytes, (size_t)size };
	const uint32_t line = bytes && remote_read(remote, head + BYTES_HEAD,
						   bytes, table.size)
				      ? lines_find(&table, offset)
				      : 0;

	free(bytes);
	return line;
}

/*
 * Another code object may take the address of one that was freed, so the key of
 * the cache is made of what the object points to. *frame stays 0 for a frame
 * that is left out. Returns false if this is no code object.
 */
static bool resolve_frame(struct walk *walk, const struct raw_frame *raw,
			  uint32_t *frame)
{
	const struct remote *remote = walk->remote;
	const struct layout *layout = &remote->python->layout;
	struct profile *profile = &walk->table->profile;
	const size_t size = layout->code_lines + sizeof(uint64_t);
	uint8_t head[CODE_HEAD];
	char name[CODE_NAME_SIZE], file[CODE_NAME_SIZE];

	if (size > sizeof head || !remote_read(remote, raw->code, head, size) ||
	    word_at(head, size, layout->object_type) !=
		    remote->python->code_type)
		return false;

	const int32_t first_line =
		(int32_t)word_at(head, size, layout->code_line);
	const int64_t offset = find_offset(remote, raw);
	const uint64_t name_object = word_at(head, size, layout->code_name),
		       file_object = word_at(head, size, layout->code_file),
		       lines = word_at(head, size, layout->code_lines);
	const uint64_t parts[] = { name_object, file_object, lines,
				   (uint64_t)first_line, (uint64_t)offset };
	uint64_t key = raw->code;

	for (size_t i = 0; i < LENGTH(parts); i++)
		key = key * GOLDEN_RATIO + parts[i];
	/* CPython's own shim under a call of __init__ has no first line. */
	if (first_line <= 0 || (*frame = hash_get(&walk->cache->frames, key)))
		return true;
	if (profile->frames.count >= STACKS_MAX)
		return walk->is_cut = true;
	if (!remote_string(remote, name_object, name, sizeof name) ||
	    !remote_string(remote, file_object, file, sizeof file))
		return false;

	const uint32_t line = read_line(remote, lines, first_line, offset);

	*frame = profile_intern_frame(
		profile,
		stack_table_add_function(walk->table, name, file,
					 (uint32_t)first_line),
		line);
	if (line && *frame)
		hash_set(&walk->cache->frames, key, *frame);
	walk->lacks_line |= !line;
	return true;
}

/* The frames are copied first, to give the thread the least time to move on. */
static bool walk_stack(struct walk *walk, uint64_t state)
{
	const struct layout *layout = &walk->remote->python->layout;
	uint64_t frame = remote_word(walk->remote, state + layout->frame);

	if (layout->cframe_frame >= 0)
		frame = remote_word(walk->remote,
				    frame + (uint64_t)layout->cframe_frame);
	walk->depth = 0;
	walk->root = 0;
	walk->root_is_generator = walk->lacks_line = false;
	if (!copy_frames(walk, frame))
		return false;
	for (size_t i = 0; i < walk->depth; i++) {
		walk->frames[i] = 0;
		if (!resolve_frame(walk, &walk->raw[i], &walk->frames[i]))
			return false;
	}
	return true;
}

/*
 * A frame that returns or yields during the walk loses its link to its caller,
 * and the stack then seems to end there. An outermost frame is therefore
 * believed only when it is seen twice in a row, and never if it is known to be
 * a generator's.
 */
static bool has_known_root(const struct walk *walk, uint64_t state)
{
	const uint32_t root = (uint32_t)walk->root | 1;

	if (!walk->is_cut && walk->root_is_generator)
		return false;
	if (walk->is_cut || hash_get(&walk->cache->roots, state) == root)
		return true;
	hash_set(&walk->cache->roots, state, root);
	return false;
}

/* In a full table, a new stack counts as the innermost caller that is known. */
static struct stack_sample intern_stack(const struct walk *walk)
{
	struct profile *profile = &walk->table->profile;
	uint32_t stack = 0;

	for (size_t i = walk->depth; i--;) {
		if (!walk->frames[i])
			continue;
		if (profile->stacks.count >= STACKS_MAX &&
		    !profile_find_stack(profile, stack, walk->frames[i]))
			return (struct stack_sample){ stack, STACK_CUT };
		stack = profile_intern_stack(profile, stack, walk->frames[i]);
	}
	return (struct stack_sample){ stack,
				      walk->is_cut ? STACK_CUT : STACK_WHOLE };
}

struct stack_sample remote_stack(const struct remote *remote,
				 struct stack_cache *cache,
				 struct stack_table *table, uint64_t state)
{
	struct walk walk = { remote, cache, table };

	if (cache->frames.count + cache->roots.count > CACHE_MAX)
		stack_cache_clear(cache);
	/* A missing line is most likely a torn read too, unless it persists. */
	for (int i = 1; i <= TRIES && !table->profile.failed; i++)
		if (walk_stack(&walk, state) && has_known_root(&walk, state) &&
		    (!walk.lacks_line || i == TRIES))
			return intern_stack(&walk);
	return (struct stack_sample){ 0, STACK_TORN };
}

pid_t remote_state_tid(struct remote *remote, uint64_t state)
{
	return remote_tid(
		remote,
		remote_word(remote, state + remote->python->layout.thread_id));
}

uint64_t remote_cached_state(struct remote *remote,
			     const struct stack_cache *cache, pid_t tid)
{
	const uint32_t place = hash_get(&cache->tids, (uint64_t)tid);

	return place && remote_state_tid(remote,
					 cache->states.list[place - 1]) == tid
		       ? cache->states.list[place - 1]
		       : 0;
}

/*
 * A thread state that is being made for a new thread still has its parent's id.
 * Such a state is nearer to the head of the list, so the one further on wins.
 */
void remote_list_states(struct remote *remote, struct stack_cache *cache,
			uint64_t state)
{
	uint64_t previous;

	for (int i = 0;
	     i < STATES_MAX && (previous = remote_word(remote, state)); i++)
		state = previous;
	hash_free(&cache->tids);
	cache->states.count = 0;
	while (state && cache->states.count < STATES_MAX &&
	       array_push(&cache->states, state)) {
		hash_set(&cache->tids,
			 (uint64_t)remote_state_tid(remote, state),
			 (uint32_t)cache->states.count);
		state = remote_word(remote, state + STATE_NEXT);
	}
}
