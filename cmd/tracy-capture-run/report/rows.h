/*
 * A table of sums that grows a row for each new key. A zeroed table is empty.
 * Once the list has been sorted, no row can be found by its key.
 */
#ifndef TRACY_ROWS_H
#define TRACY_ROWS_H

#include "lib/base/hash.h"

#define ROWS(type)                                                             \
	struct {                                                               \
		type *list;                                                    \
		size_t count, room;                                            \
		struct hash index;                                             \
	}

/* A new row is zeroed. Returns NULL if memory runs out. */
#define rows_find(rows, key)                                                   \
	rows_find_in(&(rows)->list, &(rows)->count, &(rows)->room,             \
		     &(rows)->index, sizeof *(rows)->list, key)

#define rows_free(rows) (free((rows)->list), hash_free(&(rows)->index))

void *rows_find_in(void *list_address, size_t *count, size_t *room,
		   struct hash *index, size_t size, uint64_t key);

#endif
