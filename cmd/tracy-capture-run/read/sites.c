#include "cmd/tracy-capture-run/read/sites.h"

#include <stdlib.h>

enum {
	SITES_MAX = 1 << 17,
	COPIES_MAX = 1 << 16, /* on top of SITES_MAX */
	COPIES_PER_SITE_MAX = 1 << 10,
	PATHS_MAX = 1 << 20,
	PATH_DEPTH_MAX = 1 << 10,
	ZONE_NAME_MAX = 256,
	DYNAMIC_LINE = 4, /* offsets in a dynamic location */
	DYNAMIC_TEXTS = 8,
};

bool sites_open(struct sites *sites)
{
	const uint32_t name =
		names_add(&sites->names, "(other zones)", SIZE_MAX);

	return array_push(&sites->all, (struct site){ .name = name }) &&
	       array_push(&sites->paths, (struct zone_path){ 0 });
}

void sites_free(struct sites *sites)
{
	free(sites->all.list);
	free(sites->paths.list);
	hash_free(&sites->by_path);
	hash_free(&sites->by_pointer);
	hash_free(&sites->by_hash);
	hash_free(&sites->by_zone_name);
	names_free(&sites->names);
}

static bool is_full(const struct sites *sites)
{
	return sites->all.count - sites->copies == SITES_MAX;
}

static uint32_t add_site(struct sites *sites, struct hash *index, uint64_t key,
			 struct site site)
{
	const uint32_t next = (uint32_t)sites->all.count;

	if (!site.original && is_full(sites))
		return 0;
	if (!sites->names.failed && array_push(&sites->all, site) &&
	    hash_set(index, key, next))
		return next;
	sites->failed = true;
	return 0;
}

uint32_t sites_find(struct sites *sites, uint64_t pointer)
{
	const uint32_t known = hash_get(&sites->by_pointer, pointer);

	if (known)
		return known;
	return add_site(sites, &sites->by_pointer, pointer,
			(struct site){ pointer });
}

static uint32_t take_text(struct names *names, struct tail *tail)
{
	const size_t length = strnlen(tail->bytes, tail->size);
	const size_t step = length + (length < tail->size);
	const uint32_t number = names_add(names, tail->bytes, length);

	tail->bytes += step;
	tail->size -= step;
	return number;
}

/*
 * The tail holds a colour, a line, the function, the file and perhaps a name.
 */
uint32_t sites_find_dynamic(struct sites *sites, struct tail tail)
{
	const uint8_t *const bytes = (const uint8_t *)tail.bytes;

	if (tail.size < DYNAMIC_TEXTS)
		return 0;

	const uint64_t hash = hash_bytes(0, tail.bytes + DYNAMIC_LINE,
					 tail.size - DYNAMIC_LINE);
	const uint32_t known = hash_get(&sites->by_hash, hash);
	struct site site = { .line = read32(bytes + DYNAMIC_LINE) };

	if (known || is_full(sites))
		return known;
	tail.bytes += DYNAMIC_TEXTS;
	tail.size -= DYNAMIC_TEXTS;
	site.function = take_text(&sites->names, &tail);
	site.file = take_text(&sites->names, &tail);
	site.name = take_text(&sites->names, &tail);
	return add_site(sites, &sites->by_hash, hash, site);
}

uint32_t sites_rename(struct sites *sites, uint32_t number, const char *name)
{
	if (sites->all.list[number].original)
		number = sites->all.list[number].original;
	if (!number || !*name)
		return number;

	const size_t length = strnlen(name, ZONE_NAME_MAX);
	const uint64_t hash = hash_bytes(number * GOLDEN_RATIO, name, length);
	const uint32_t known = hash_get(&sites->by_zone_name, hash);
	struct site copy = sites->all.list[number];

	if (known)
		return known;
	if (copy.copies == COPIES_PER_SITE_MAX || sites->copies == COPIES_MAX) {
		sites->dropped_names = true;
		return number;
	}
	sites->all.list[number].copies++;
	sites->copies++;
	copy.original = number;
	copy.zone_name = names_add(&sites->names, name, length);
	return add_site(sites, &sites->by_zone_name, hash, copy);
}

uint32_t sites_find_path(struct sites *sites, uint32_t outer, uint32_t site)
{
	const uint64_t key = key_of_pair(outer, site);
	const uint32_t known = hash_get(&sites->by_path, key);
	const uint32_t next = (uint32_t)sites->paths.count;
	const struct zone_path path = { outer, site,
					sites->paths.list[outer].depth + 1 };

	if (known)
		return known;
	if (next < PATHS_MAX && path.depth <= PATH_DEPTH_MAX &&
	    array_push(&sites->paths, path) &&
	    hash_set(&sites->by_path, key, next))
		return next;
	sites->dropped_paths = true;
	return outer;
}

static const char *string_at(const struct answers *answers,
			     const uint8_t *pointer)
{
	return answers_name(answers, QUERY_STRING, read64(pointer));
}

struct source_location sites_location(const struct sites *sites,
				      const struct answers *answers,
				      uint32_t number)
{
	const struct site *site = &sites->all.list[number];
	const struct names *names = &sites->names;
	size_t size;
	const uint8_t *answer =
		answers_items(answers, QUERY_LOCATION, site->pointer, &size);
	struct source_location location = { 0 };

	if (!site->pointer)
		location = (struct source_location){
			site->name ? names_get(names, site->name) : NULL,
			names_get(names, site->function),
			names_get(names, site->file), site->line
		};
	else if (answer)
		location = (struct source_location){
			string_at(answers, answer + AT_FIRST),
			string_at(answers, answer + AT_LOCATION_FUNCTION),
			string_at(answers, answer + AT_LOCATION_FILE),
			read32(answer + AT_LOCATION_LINE)
		};
	if (!location.name)
		location.name = location.function ? location.function : UNNAMED;
	location.site_name = location.name;
	if (site->zone_name)
		location.name = names_get(names, site->zone_name);
	return location;
}
