#include "cmd/d8-perf/symbol/addrmap.h"

#include <stdlib.h>

#include "lib/base/message.h"

enum {
	ANCESTORS_MAX = 64,
};

struct object *addrmap_object(struct addrmap *map, const char *path)
{
	const uint32_t number = array_reserve(&map->objects, 1)
					? names_add(&map->paths, path, SIZE_MAX)
					: 0;

	map->failed |= !number && *path;
	if (number > map->objects.count)
		map->objects.list[map->objects.count++] =
			(struct object){ names_get(&map->paths, number) };
	return number ? &map->objects.list[number - 1] : NULL;
}

void addrmap_add_file(struct addrmap *map, struct range range, const char *path)
{
	const struct object *object = addrmap_object(map, path);

	if (!object)
		return;
	range.value = (uint32_t)(object - map->objects.list);
	map->failed |= !ranges_add(&map->files, range);
}

void addrmap_add_code(struct addrmap *map, struct range range,
		      const char *entry)
{
	range.value = names_add(&map->entries, entry, SIZE_MAX);
	map->failed |= map->entries.failed ||
		       (range.value && !ranges_add(&map->codes, range));
}

void addrmap_add_process(struct addrmap *map, uint32_t pid, uint32_t parent,
			 uint64_t time)
{
	map->failed |= !ranges_add(
		&map->processes,
		(struct range){ pid, parent, .end = 1, .time = time });
}

static uint32_t add_code_name(struct addrmap *map, const char *name,
			      const char *file)
{
	if (array_push(&map->code_names, (struct code_name){ name, file }))
		return (uint32_t)map->code_names.count - 1;
	map->failed = true;
	return CODE_UNKNOWN;
}

int addrmap_seal(struct addrmap *map)
{
	ranges_seal(&map->files);
	ranges_seal(&map->codes);
	ranges_seal(&map->processes);
	add_code_name(map, NULL, NULL); /* takes the id CODE_UNKNOWN */
	return map->failed ? fail_memory() : 0;
}

static uint32_t identify_generated(struct addrmap *map, uint32_t entry)
{
	uint32_t id = hash_get(&map->entry_ids, entry);

	if (id)
		return id;
	id = add_code_name(map, names_get(&map->entries, entry), NULL);
	map->failed |= id && !hash_set(&map->entry_ids, entry, id);
	return id;
}

static uint32_t identify_native(struct addrmap *map, struct object *object,
				uint64_t offset)
{
	struct symbol *symbol =
		symbols_find(object, offset, map->folder, map->task);
	uint32_t *id = symbol ? &symbol->code_id : &object->unnamed_code_id;

	map->failed |= object->failed;
	if (!*id)
		*id = add_code_name(map, symbol ? symbol->name : NULL,
				    object->path);
	return *id;
}

static uint32_t search_kernel(struct addrmap *map, uint64_t address)
{
	struct object *kernel = addrmap_object(map, KERNEL_NAME);

	return kernel ? identify_native(map, kernel, address) : CODE_UNKNOWN;
}

struct location addrmap_find(struct addrmap *map, uint32_t pid,
			     uint64_t address, uint64_t time,
			     struct period *period)
{
	struct period of_ancestor = *period;

	if (pid == KERNEL_PID)
		return (struct location){ search_kernel(map, address) };
	for (int generation = 0; generation <= ANCESTORS_MAX; generation++) {
		const struct range *origin =
			ranges_find(&map->processes, pid, 0, time, period);
		const struct range *code =
			ranges_find(&map->codes, pid, address, time, period);
		const struct range *file =
			ranges_find(&map->files, pid, address, time, period);
		const uint64_t since = origin ? origin->time : 0;

		if (file && file->time < since)
			file = NULL;
		if (code && (!code->time || code->time >= since) &&
		    (!file || !code->time || code->time >= file->time))
			return (struct location){
				identify_generated(map, code->value),
				(uint32_t)code->offset,
				(uint32_t)(address - code->start)
			};
		if (file)
			return (struct location){ identify_native(
				map, &map->objects.list[file->value],
				address - file->start + file->offset) };
		if (!origin || !origin->value)
			break;
		/* Search the parent as it was at the time of the fork. */
		pid = origin->value;
		time = origin->time;
		period = &of_ancestor;
	}
	return (struct location){ CODE_UNKNOWN };
}

void addrmap_free(struct addrmap *map)
{
	for (size_t i = 0; i < map->objects.count; i++)
		object_free(&map->objects.list[i]);
	free(map->objects.list);
	names_free(&map->paths);
	names_free(&map->entries);
	hash_free(&map->entry_ids);
	free(map->code_names.list);
	free(map->files.list);
	free(map->codes.list);
	free(map->processes.list);
	free(map->saved_text);
}
