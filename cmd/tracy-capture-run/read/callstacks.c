#include "cmd/tracy-capture-run/read/callstacks.h"

#include <stdlib.h>

uint32_t callstacks_intern(struct callstacks *stacks, struct tail tail)
{
	const size_t sent = tail.size / sizeof(uint64_t);
	const size_t depth =
		sent < CALLSTACK_DEPTH_MAX ? sent : CALLSTACK_DEPTH_MAX;
	const uint32_t next = (uint32_t)stacks->words.count + 1;
	uint64_t key = depth;

	/* A collision of this 64-bit hash is too unlikely to handle. */
	for (size_t i = 0; i < depth; i++)
		key = ((key ^ key >> 32) * GOLDEN_RATIO) ^
		      read64((const uint8_t *)tail.bytes + i * sizeof key);

	const uint32_t known = hash_get(&stacks->index, key);

	if (known || !depth)
		return known;
	if (next > CALLSTACKS_BYTES_MAX / sizeof key ||
	    !array_reserve(&stacks->words, depth + 1) ||
	    !hash_set(&stacks->index, key, next)) {
		stacks->is_full = true;
		return 0;
	}
	stacks->words.list[next - 1] = depth;
	memcpy(stacks->words.list + next, tail.bytes, depth * sizeof key);
	stacks->words.count += depth + 1;
	return next;
}

void callstacks_free(struct callstacks *stacks)
{
	free(stacks->words.list);
	hash_free(&stacks->index);
}

/*
 * The answer is the image's name and a ROLE_STACK_FRAME, and then for each
 * frame its function, its file and a ROLE_SUBFRAME.
 */
size_t address_frames(const struct recording *recording,
		      const struct answers *answers, uint64_t address,
		      struct stack_frame *frames, size_t room)
{
	const struct tail none = { "" };
	struct stack_frame frame = { address, 0, none, none, none };
	size_t left = 0, count = 0;
	struct item item = { .bytes = answers_items(answers, QUERY_STACK_FRAME,
						    address, &left) };

	for (; left && count < room;
	     item.bytes += item.size, left -= item.size) {
		item.type = &recording->stream.types[*item.bytes];
		item.size = item_measure(item.type, item.bytes, left);
		if (!item.size || item.size > left)
			break;
		if (item.type->role == ROLE_TEXT) {
			frame.function = item_tail(&item);
		} else if (item.type->role == ROLE_SECOND_TEXT) {
			frame.file = item_tail(&item);
		} else if (item.type->role == ROLE_STACK_FRAME) {
			frame.image = frame.function;
		} else if (item.type->role == ROLE_SUBFRAME) {
			frame.line = read32(item.bytes + AT_FIRST);
			frame.symbol = read64(item.bytes + AT_SYMBOL);
			frame.symbol_size = read32(item.bytes + AT_SYMBOL_SIZE);
			frames[count++] = frame;
		}
	}
	return count;
}

size_t callstacks_frames(const struct callstacks *stacks, uint32_t number,
			 const struct recording *recording,
			 const struct answers *answers,
			 struct stack_frame *frames, size_t room)
{
	const size_t depth =
		number ? (size_t)stacks->words.list[number - 1] : 0;
	const struct tail none = { "" };
	size_t count = 0;

	for (size_t i = 0; i < depth && count < room; i++) {
		const uint64_t address = stacks->words.list[number + i];
		const size_t found =
			address_frames(recording, answers, address,
				       frames + count, room - count);

		if (!found)
			frames[count++] =
				(struct stack_frame){ address, 0, none, none,
						      none };
		count += found;
	}
	return count;
}
