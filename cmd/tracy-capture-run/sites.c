#include "cmd/tracy-capture-run/sites.h"

#include <stdlib.h>

enum {
	SITES_MAX = 1 << 17,
	DYNAMIC_LINE = 4, /* offsets in a dynamic location */
	DYNAMIC_TEXTS = 8,
};

bool sites_open(struct sites *sites)
{
	const uint32_t name =
		names_add(&sites->names, "(other zones)", SIZE_MAX);

	return array_push(&sites->all, (struct site){ .name = name });
}

void sites_free(struct sites *sites)
{
	free(sites->all.list);
	hash_free(&sites->by_pointer);
	hash_free(&sites->by_hash);
	names_free(&sites->names);
}

static uint32_t add_site(struct sites *sites, struct hash *index, uint64_t key,
			 struct site site)
{
	const uint32_t next = (uint32_t)sites->all.count;

	if (next == SITES_MAX)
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

/* A colour, a line, the function, the file and perhaps a name. */
uint32_t sites_find_dynamic(struct sites *sites, struct tail tail)
{
	const uint8_t *const bytes = (const uint8_t *)tail.bytes;
	uint64_t hash = 0;

	if (tail.size < DYNAMIC_TEXTS)
		return 0;
	/* Two sites with one hash of 64 bits are not worth telling apart. */
	for (size_t i = DYNAMIC_LINE; i < tail.size; i++)
		hash = (hash ^ hash >> 32 ^ bytes[i]) * GOLDEN_RATIO + 1;

	const uint32_t known = hash_get(&sites->by_hash, hash);
	struct site site = { .line = read32(bytes + DYNAMIC_LINE) };

	if (known || sites->all.count == SITES_MAX)
		return known;
	tail.bytes += DYNAMIC_TEXTS;
	tail.size -= DYNAMIC_TEXTS;
	site.function = take_text(&sites->names, &tail);
	site.file = take_text(&sites->names, &tail);
	site.name = take_text(&sites->names, &tail);
	return add_site(sites, &sites->by_hash, hash, site);
}

static const char *string_at(const struct answers *answers,
			     const uint8_t *pointer)
{
	return answers_name(answers, QUERY_STRING, read64(pointer));
}

struct place sites_place(const struct sites *sites,
			 const struct answers *answers, uint32_t number)
{
	const struct site *site = &sites->all.list[number];
	const struct names *names = &sites->names;
	size_t size;
	const uint8_t *answer =
		answers_items(answers, QUERY_LOCATION, site->pointer, &size);
	struct place place = { 0 };

	if (!site->pointer)
		place = (struct place){
			site->name ? names_get(names, site->name) : NULL,
			names_get(names, site->function),
			names_get(names, site->file), site->line
		};
	else if (answer)
		place = (struct place){
			string_at(answers, answer + AT_FIRST),
			string_at(answers, answer + AT_LOCATION_FUNCTION),
			string_at(answers, answer + AT_LOCATION_FILE),
			read32(answer + AT_LOCATION_LINE)
		};
	if (!place.name)
		place.name = place.function ? place.function : UNNAMED;
	return place;
}
