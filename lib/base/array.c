#include "lib/base/array.h"

#include <stdlib.h>
#include <string.h>

bool array_grow(void *list_address, size_t *room, size_t count, size_t more,
		size_t size)
{
	/* An index always fits in 32 bits. */
	if (more > INT32_MAX - count)
		return false;

	const size_t wanted = count + more + count / 2;
	void *list;

	if (wanted > SIZE_MAX / size)
		return false;
	memcpy(&list, list_address, sizeof list);

	void *larger = realloc(list, wanted * size);

	if (!larger)
		return false;
	memcpy(list_address, &larger, sizeof larger);
	*room = wanted;
	/* cppcheck-suppress memleak ; the array has it */
	return true;
}

static void swap(char *a, char *b, size_t size)
{
	for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, a + i, sizeof word);
		memcpy(a + i, b + i, sizeof word);
		memcpy(b + i, &word, sizeof word);
	}
}

/* Shell sort, because musl's qsort spends most of its time in memcpy. */
void sort(void *list, size_t count, size_t size,
	  int (*compare)(const void *, const void *))
{
	char *const first = list;

	for (size_t gap = count; gap > 1;) {
		gap = gap < 5 ? 1 : (gap / 5 * 2) | 1;

		const size_t step = gap * size;

		for (size_t i = step; i < count * size; i += size)
			for (size_t j = i;
			     j >= step &&
			     compare(first + j - step, first + j) > 0;
			     j -= step)
				swap(first + j - step, first + j, size);
	}
}
