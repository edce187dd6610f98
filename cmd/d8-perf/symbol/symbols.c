#include "cmd/d8-perf/symbol/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/symbol/elf-symbols.h"
#include "cmd/d8-perf/symbol/kernel-symbols.h"

enum {
	UNSIZED_MAX = 1 << 20,
};

void object_add(struct object *object, struct symbol symbol)
{
	object->failed |= !array_push(&object->symbols, symbol);
}

void object_free(struct object *object)
{
	free(object->segments.list);
	free(object->symbols.list);
	free(object->strings);
}

/* Of several names for one address, the plainest comes last and is found. */
static int by_address(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	if (a->address != b->address)
		return ORDER(a->address, b->address);

	const int plainer = ORDER(strspn(b->name, "_"), strspn(a->name, "_"));

	return plainer ? plainer : strcmp(b->name, a->name);
}

static bool translate(const struct object *object, uint64_t *offset)
{
	for (size_t i = 0; i < object->segments.count; i++) {
		const struct segment *segment = &object->segments.list[i];

		if (*offset - segment->offset < segment->size) {
			*offset += segment->address - segment->offset;
			return true;
		}
	}
	return false;
}

struct symbol *object_find(struct object *object, uint64_t offset,
			   const char *folder, struct cancel *cancel)
{
	const bool is_kernel = !strcmp(object->path, KERNEL_NAME);

	if (!object->loaded) {
		if (cancel_poll(cancel))
			return NULL;
		if (is_kernel)
			kernel_load_symbols(object);
		else
			binary_load_symbols(object, folder);
		/* Sorting a large table takes longer than reading it. */
		if (cancel_poll(cancel))
			return NULL;
		array_sort(&object->symbols, by_address);
		object->loaded = true;
	}
	if (!is_kernel && !translate(object, &offset))
		return NULL;

	struct symbol *list = object->symbols.list;
	size_t low = 0;

	for (size_t high = object->symbols.count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (list[middle].address <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;

	struct symbol *found = &list[low - 1];
	const uint64_t gap = low < object->symbols.count
				     ? list[low].address - found->address
				     : UNSIZED_MAX;

	if (!found->size)
		found->size = gap < UNSIZED_MAX ? (uint32_t)gap : UNSIZED_MAX;
	return offset - found->address < found->size ? found : NULL;
}
