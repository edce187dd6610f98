#include "lib/array.h"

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
	list = realloc(list, wanted * size);
	if (!list)
		return false;
	memcpy(list_address, &list, sizeof list);
	*room = wanted;
	return true;
}

void sort(void *list, size_t count, size_t size,
	  int (*compare)(const void *, const void *))
{
	if (count)
		qsort(list, count, size, compare);
}
