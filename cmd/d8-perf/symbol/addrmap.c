#include "cmd/d8-perf/symbol/addrmap.h"

#include <stdlib.h>

#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/message.h"

enum {
	ANSWER_BITS = 13,
	ANCESTORS_MAX = 64,
};

/* Nearly every address has been asked about before. */
struct answer {
	uint64_t address;
	struct period period;
	uint32_t pid, function;
};

struct object *atlas_object(struct atlas *atlas, const char *path)
{
	const uint32_t number =
		array_reserve(&atlas->objects, 1)
			? names_add(&atlas->paths, path, SIZE_MAX)
			: 0;

	atlas->profile->failed |= !number && *path;
	if (number > atlas->objects.count)
		atlas->objects.list[atlas->objects.count++] =
			(struct object){ names_get(&atlas->paths, number) };
	return number ? &atlas->objects.list[number - 1] : NULL;
}

void atlas_add_file(struct atlas *atlas, struct range range, const char *path)
{
	const struct object *object = atlas_object(atlas, path);

	if (!object)
		return;
	range.what = (uint32_t)(object - atlas->objects.list);
	atlas->profile->failed |= !ranges_add(&atlas->files, range);
}

void atlas_add_code(struct atlas *atlas, struct range range, const char *entry)
{
	range.what = names_add(&atlas->entries, entry, SIZE_MAX);
	atlas->profile->failed |=
		atlas->entries.failed ||
		(range.what && !ranges_add(&atlas->codes, range));
}

void atlas_add_birth(struct atlas *atlas, uint32_t pid, uint32_t parent,
		     uint64_t time)
{
	atlas->profile->failed |= !ranges_add(
		&atlas->births,
		(struct range){ pid, parent, .end = 1, .time = time });
}

int atlas_seal(struct atlas *atlas)
{
	ranges_seal(&atlas->files);
	ranges_seal(&atlas->codes);
	ranges_seal(&atlas->births);
	atlas->answers = calloc(1 << ANSWER_BITS, sizeof *atlas->answers);
	return atlas->answers ? 0 : fail_memory();
}

static uint32_t name_code(struct atlas *atlas, uint32_t entry)
{
	struct profile *profile = atlas->profile;
	uint32_t function = hash_get(&atlas->entry_functions, entry);

	if (function)
		return function;
	function = profile_add_function(
		profile, function_of_code(&profile->names,
					  names_get(&atlas->entries, entry),
					  atlas->split_tiers));
	profile->failed |= !hash_set(&atlas->entry_functions, entry, function);
	return function;
}

static uint32_t name_in_object(struct atlas *atlas, struct object *object,
			       uint64_t offset)
{
	struct profile *profile = atlas->profile;
	struct symbol *symbol =
		object_find(object, offset, atlas->folder, atlas->cancel);

	profile->failed |= object->failed;
	if (symbol && symbol->function)
		return symbol->function;

	const uint32_t function = profile_add_function(
		profile,
		function_of_symbol(&profile->names,
				   symbol ? symbol->name : NULL, object->path));

	if (symbol)
		symbol->function = function;
	return function;
}

static uint32_t search(struct atlas *atlas, uint32_t pid, uint64_t address,
		       uint64_t time, struct period *period)
{
	struct period of_ancestor = *period;

	for (int generation = 0; generation <= ANCESTORS_MAX; generation++) {
		const struct range *birth =
			ranges_find(&atlas->births, pid, 0, time, period);
		const struct range *code =
			ranges_find(&atlas->codes, pid, address, time, period);
		const struct range *file =
			ranges_find(&atlas->files, pid, address, time, period);
		const uint64_t since = birth ? birth->time : 0;

		if (file && file->time < since)
			file = NULL;
		if (code && (!code->time || code->time >= since) &&
		    (!file || !code->time || code->time >= file->time))
			return name_code(atlas, code->what);
		if (file)
			return name_in_object(
				atlas, &atlas->objects.list[file->what],
				address - file->start + file->offset);
		if (!birth || !birth->what)
			break;
		/* What the parent did after the fork is nothing to us. */
		pid = birth->what;
		time = birth->time;
		period = &of_ancestor;
	}
	return FUNCTION_UNKNOWN;
}

static uint32_t search_kernel(struct atlas *atlas, uint64_t address)
{
	struct object *kernel = atlas_object(atlas, KERNEL_NAME);

	return kernel ? name_in_object(atlas, kernel, address)
		      : FUNCTION_UNKNOWN;
}

uint32_t atlas_find(struct atlas *atlas, uint32_t pid, uint64_t address,
		    uint64_t time)
{
	struct answer *answer =
		&atlas->answers[(address + pid) * GOLDEN_RATIO >>
				(64 - ANSWER_BITS)];

	if (answer->address != address || answer->pid != pid ||
	    time < answer->period.from || time >= answer->period.until) {
		*answer = (struct answer){ address, { 0, UINT64_MAX }, pid };
		answer->function = pid == KERNEL_PID
					   ? search_kernel(atlas, address)
					   : search(atlas, pid, address, time,
						    &answer->period);
	}
	return answer->function;
}

void atlas_free(struct atlas *atlas)
{
	for (size_t i = 0; i < atlas->objects.count; i++)
		object_free(&atlas->objects.list[i]);
	free(atlas->objects.list);
	names_free(&atlas->paths);
	names_free(&atlas->entries);
	hash_free(&atlas->entry_functions);
	free(atlas->files.list);
	free(atlas->codes.list);
	free(atlas->births.list);
	free(atlas->answers);
	free(atlas->saved_text);
}
