/* In the store, an answer is its size in 32 bits, its items and a NUL. */
#include "cmd/tracy-capture-run/read/answers.h"

#include <stdlib.h>

#include "lib/base/message.h"

enum {
	NAME_AT = 11, /* after the number, the pointer and the length */
	PREFIX_MAX = 2 * FRAME_MAX,
};

bool bytes_append(byte_array *array, const void *bytes, size_t size)
{
	if (!array_reserve(array, size + 1))
		return false;
	if (size)
		memcpy(array->list + array->count, bytes, size);
	array->count += size;
	array->list[array->count] = '\0';
	return true;
}

/* Returns the new answer's offset in the store, or 0 if memory runs out. */
static size_t start_answer(struct answers *a)
{
	return bytes_append(&a->store, "\0\0\0\0", 1 + sizeof(uint32_t))
		       ? a->store.count
		       : 0;
}

static bool add_item(struct answers *a, const struct item *item,
		     bool with_prefix)
{
	const size_t size = with_prefix ? a->prefix.count : 0;

	a->prefix.count = 0;
	return bytes_append(&a->store, a->prefix.list, size) &&
	       bytes_append(&a->store, item->bytes, item->size);
}

static bool index_answer(struct answers *a, enum query query, uint64_t pointer,
			 size_t offset)
{
	const uint32_t size = (uint32_t)(a->store.count - offset);

	memcpy(a->store.list + offset - sizeof size, &size, sizeof size);
	return hash_set(&a->offsets[query], pointer, (uint32_t)offset);
}

static bool add_answer(struct answers *a, const struct item *item,
		       enum query query, uint64_t pointer)
{
	const size_t offset = start_answer(a);

	a->subframes = 0;
	return offset &&
	       add_item(a, item,
			query == QUERY_SYMBOL ||
				query == QUERY_EXTERNAL_THREAD) &&
	       index_answer(a, query, pointer, offset);
}

/* A stack frame is indexed only when all of its subframes have arrived. */
static bool add_to_frame(struct answers *a, const struct item *item)
{
	if (item->type->role == ROLE_STACK_FRAME) {
		a->frame = item_pointer(item);
		a->subframes = item->bytes[AT_SUBFRAME_COUNT] + 1U;
		a->frame_offset = start_answer(a);
	}
	if (!a->subframes)
		return true;
	return a->frame_offset && add_item(a, item, true) &&
	       (--a->subframes ||
		index_answer(a, QUERY_STACK_FRAME, a->frame, a->frame_offset));
}

static bool note_item(struct answers *a, const struct recording *r,
		      const struct item *item)
{
	switch (item->type->role) {
	case ROLE_TEXT:
	case ROLE_EXTERNAL_THREAD:
		a->prefix.count = 0;
		return bytes_append(&a->prefix, item->bytes, item->size);
	case ROLE_SECOND_TEXT:
		return a->prefix.count > PREFIX_MAX ||
		       bytes_append(&a->prefix, item->bytes, item->size);
	case ROLE_NAME:
	case ROLE_SYMBOL:
		return add_answer(a, item, item->type->query,
				  item_pointer(item));
	case ROLE_LOCATION:
		return a->locations == r->locations.count ||
		       add_answer(a, item, QUERY_LOCATION,
				  r->locations.list[a->locations++]);
	case ROLE_GROUP_HINT:
		return add_answer(a, item, QUERY_GROUP_HINT,
				  read32(item->bytes + AT_FIRST));
	case ROLE_STACK_FRAME:
	case ROLE_SUBFRAME:
		return add_to_frame(a, item);
	default:
		return true;
	}
}

void answers_note(struct answers *answers, struct recording *r,
		  const struct item *item)
{
	if (!r->failed && !note_item(answers, r, item))
		r->failed = fail_memory();
}

int answers_collect(struct answers *answers, struct recording *r)
{
	for (struct item item; recording_next(r, &item);) {
		if (item.type->role >= FIRST_PREFIX)
			answers_note(answers, r, &item);
		stream_skip_zones(&r->stream);
	}
	recording_warn(r);
	recording_rewind(r);
	return r->failed;
}

const uint8_t *answers_items(const struct answers *answers, enum query query,
			     uint64_t pointer, size_t *size)
{
	const uint32_t offset = hash_get(&answers->offsets[query], pointer);

	if (!offset)
		return NULL;
	*size = read32(answers->store.list + offset - sizeof(uint32_t));
	return answers->store.list + offset;
}

const char *answers_name(const struct answers *answers, enum query query,
			 uint64_t pointer)
{
	size_t size;
	const uint8_t *item = answers_items(answers, query, pointer, &size);

	return item ? (const char *)item + NAME_AT : NULL;
}

void answers_free(struct answers *answers)
{
	for (size_t i = 0; i < QUERIES; i++)
		hash_free(&answers->offsets[i]);
	free(answers->store.list);
	free(answers->prefix.list);
}
