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

struct sorter {
	size_t size;
	int (*compare)(const void *, const void *);
	char *spare; /* room for half of the list */
};

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count. */
static void merge_sort(const struct sorter *s, char *list, size_t count)
{
	if (count < 2)
		return;

	const size_t size = s->size, half = count / 2 * size;
	const char *left = s->spare, *right = list + half;
	const char *const end = list + count * size;

	merge_sort(s, list, count / 2);
	merge_sort(s, list + half, count - count / 2);
	if (s->compare(right - size, right) <= 0)
		return;
	memcpy(s->spare, list, half);
	while (left < s->spare + half) {
		const bool takes_right =
			right < end && s->compare(left, right) > 0;
		const char *next = takes_right ? right : left;

		for (size_t i = 0; i < size; i += sizeof(uint32_t))
			memcpy(list + i, next + i, sizeof(uint32_t));
		list += size;
		right += takes_right * size;
		left += !takes_right * size;
	}
}

/* musl's qsort needs no memory, but spends most of its time in memcpy. */
void sort(void *list, size_t count, size_t size,
	  int (*compare)(const void *, const void *))
{
	if (count < 2)
		return;

	const struct sorter s = { size, compare, malloc(count / 2 * size) };

	if (s.spare)
		merge_sort(&s, list, count);
	else
		qsort(list, count, size, compare);
	free(s.spare);
}
