#include "cmd/gil-trace/analyse/table.h"

#include <stdlib.h>
#include <string.h>

void *table_find_lighter(void *slots, size_t count, size_t size,
			 slot_weight *weigh, int64_t weight)
{
	void *lightest = NULL;

	for (size_t i = 0; i < count; i++) {
		void *slot = (char *)slots + i * size;
		const int64_t own = weigh(slot);

		if (own < weight) {
			weight = own;
			lightest = slot;
		}
	}
	return lightest;
}

static void evict_lightest(struct table *table)
{
	void **slot =
		table_find_lighter(table->rows.list, table->rows.count,
				   sizeof *slot, table->weigh, WEIGHT_IN_USE);

	if (slot) {
		table_remove(table, *slot);
		table->evicted++;
	}
}

void *table_add(struct table *table, size_t size)
{
	if (table->rows.count >= table->limit)
		evict_lightest(table);

	void *row = calloc(1, size);

	if (row && array_push(&table->rows, row))
		return row;
	free(row);
	return NULL;
}

void table_remove(struct table *table, void *row)
{
	void **rows = table->rows.list;
	size_t i = --table->rows.count;

	while (rows[i] != row)
		i--;
	memmove(rows + i, rows + i + 1, (table->rows.count - i) * sizeof *rows);
	table->unlink(row);
	free(row);
}

void table_free(struct table *table)
{
	while (table->rows.count)
		table_remove(table, table->rows.list[table->rows.count - 1]);
	free(table->rows.list);
	table->rows.list = NULL;
	table->rows.room = 0;
}
