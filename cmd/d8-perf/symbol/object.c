#include "cmd/d8-perf/symbol/object.h"

#include <stdio.h>
#include <stdlib.h>

struct build_id build_id_of(const void *bytes, size_t size)
{
	struct build_id id = { "" };

	for (size_t i = 0; i < size && i < BUILD_ID_MAX; i++)
		snprintf(id.text + 2 * i, 3, "%02x",
			 ((const uint8_t *)bytes)[i]);
	return id;
}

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
