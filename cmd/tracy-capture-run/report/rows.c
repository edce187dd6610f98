#include "cmd/tracy-capture-run/report/rows.h"

#include <string.h>

void *rows_find_in(void *list_address, size_t *count, size_t *room,
		   struct hash *index, size_t size, uint64_t key)
{
	const uint32_t known = hash_get(index, key);
	char *list;

	if (!known && ((*count == *room &&
			!array_grow(list_address, room, *count, 1, size)) ||
		       !hash_set(index, key, (uint32_t)*count + 1)))
		return NULL;
	memcpy(&list, list_address, sizeof list);
	return known ? list + (known - 1) * size
		     : memset(list + (*count)++ * size, 0, size);
}
