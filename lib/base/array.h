/*
 * Growable arrays. A zeroed array is empty, and its owner frees the list. The
 * macros evaluate the array more than once, and return false if memory runs
 * out.
 */
#ifndef ARRAY_H
#define ARRAY_H

#include "lib/base/base.h"

#define ARRAY(type)                                                            \
	struct {                                                               \
		type *list;                                                    \
		size_t count, room;                                            \
	}

/* Make room for more elements. The list may move. */
#define array_reserve(array, more)                                             \
	((more) <= (array)->room - (array)->count ||                           \
	 array_grow(&(array)->list, &(array)->room, (array)->count, more,      \
		    sizeof *(array)->list))

#define array_push(array, ...)                                                 \
	(array_reserve(array, 1) &&                                            \
	 ((array)->list[(array)->count] = (__VA_ARGS__), ++(array)->count))

#define array_sort(array, compare)                                             \
	sort((array)->list, (array)->count, sizeof *(array)->list, compare)

/* -1, 0 or 1, for a comparison function to return. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

bool array_grow(void *list_address, size_t *room, size_t count, size_t more,
		size_t size);

/* Like qsort, for elements whose size is a multiple of 4. An empty list may be
 * NULL. */
void sort(void *list, size_t count, size_t size,
	  int (*compare)(const void *, const void *));

#endif
