#include "cmd/d8-perf/symbol/symbols.h"

#include <string.h>

#include "cmd/d8-perf/symbol/elf-symbols.h"
#include "cmd/d8-perf/symbol/kernel-symbols.h"
#include "lib/proc/elf.h"

enum {
	UNSIZED_MAX = 1 << 20,
};

/*
 * Of several names for one address, the one with the fewest leading underscores
 * sorts last, and a search finds that one.
 */
static int by_address(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	if (a->address != b->address)
		return ORDER(a->address, b->address);

	const int plainer = ORDER(strspn(b->name, "_"), strspn(a->name, "_"));

	return plainer ? plainer : strcmp(b->name, a->name);
}

struct symbol *symbols_find(struct object *object, uint64_t offset,
			    const char *folder, struct task *task)
{
	const bool is_kernel = !strcmp(object->path, KERNEL_NAME);

	if (!object->loaded) {
		if (task_is_cancelled(task))
			return NULL;
		if (is_kernel)
			kernel_symbols_load(object);
		else
			elf_symbols_load(object, folder);
		/*
		 * Sorting a large table is slow, so allow a cancellation first.
		 */
		if (!task_continue(task, "loading symbols", 0.5))
			return NULL;
		array_sort(&object->symbols, by_address);
		object->loaded = true;
	}
	if (!is_kernel &&
	    !elf_offset_to_address(object->segments.list,
				   object->segments.count, offset, &offset))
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
