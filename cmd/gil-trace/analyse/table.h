/*
 * The one rule that bounds every table of the statistics: when a table is full,
 * the entry with the least recorded time (its weight) makes way for the new
 * one.
 */
#ifndef GIL_TABLE_H
#define GIL_TABLE_H

#include "lib/base/array.h"

/* The weight of an entry that must not be evicted. */
#define WEIGHT_IN_USE INT64_MAX

/* Like a comparison function of qsort, this is given the address of a slot. */
typedef int64_t slot_weight(const void *slot);

/* The first of the lightest slots if it weighs less than `weight`, or NULL. */
void *table_find_lighter(void *slots, size_t count, size_t size,
			 slot_weight *weigh, int64_t weight);

/* Allocated rows. A table grows past its limit while all of them are in use. */
struct table {
	size_t limit;
	slot_weight *weigh;
	void (*unlink)(void *row); /* called before a row is freed */
	ARRAY(void *) rows;
	int64_t evicted;
};

/* Add a zeroed row, which the table owns. Returns NULL if memory runs out. */
void *table_add(struct table *table, size_t size);
void table_remove(struct table *table, void *row);
void table_free(struct table *table);

#endif
