#include "lib/base/hash.h"

#include <stdlib.h>
#include <string.h>

/* The key is in halves so that a slot takes 12 bytes, not 16. */
struct slot {
	uint32_t high, low, value;
};

static struct slot *find_slot(const struct hash *table, uint64_t key)
{
	size_t i = (size_t)((key ^ key >> 29) * GOLDEN_RATIO >> 32);

	for (;; i++) {
		struct slot *slot = &table->slots[i & (table->size - 1)];

		if (!slot->value || key_of_pair(slot->high, slot->low) == key)
			return slot;
	}
}

uint32_t hash_get(const struct hash *table, uint64_t key)
{
	return table->size ? find_slot(table, key)->value : 0;
}

static bool enlarge(struct hash *table)
{
	struct hash larger = { .count = table->count,
			       .size = table->size ? 2 * table->size : 16 };

	/*
	 * A page from calloc would fault twice: when a search first reads it,
	 * and again when it is written.
	 */
	larger.slots = reallocarray(NULL, larger.size, sizeof *larger.slots);
	if (!larger.slots)
		return false;
	memset(larger.slots, 0, larger.size * sizeof *larger.slots);
	for (size_t i = 0; i < table->size; i++) {
		const struct slot *slot = &table->slots[i];

		if (slot->value)
			*find_slot(&larger,
				   key_of_pair(slot->high, slot->low)) = *slot;
	}
	free(table->slots);
	*table = larger;
	return true;
}

bool hash_set(struct hash *table, uint64_t key, uint32_t value)
{
	if (table->count >= table->size / 4 * 3 && !enlarge(table))
		return false;

	struct slot *slot = find_slot(table, key);

	table->count += !slot->value;
	*slot = (struct slot){ (uint32_t)(key >> 32), (uint32_t)key, value };
	return true;
}

/* A gap would hide the keys that follow it, so those are put in again. */
void hash_remove(struct hash *table, uint64_t key)
{
	struct slot *slot = table->size ? find_slot(table, key) : NULL;

	if (!slot || !slot->value)
		return;
	slot->value = 0;
	table->count--;
	for (size_t i = (size_t)(slot - table->slots) + 1;
	     (slot = &table->slots[i & (table->size - 1)])->value; i++) {
		const struct slot moved = *slot;

		slot->value = 0;
		*find_slot(table, key_of_pair(moved.high, moved.low)) = moved;
	}
}

void hash_free(struct hash *table)
{
	free(table->slots);
	*table = (struct hash){ 0 };
}

HOT uint64_t mix(uint64_t hash, uint32_t value)
{
	return (hash ^ hash >> 32 ^ value) * GOLDEN_RATIO + 1;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
	const uint8_t *at = bytes;

	seed = mix(seed, (uint32_t)size);
	for (uint64_t word; size >= sizeof word; size -= sizeof word) {
		memcpy(&word, at, sizeof word);
		at += sizeof word;
		seed = mix(mix(seed, (uint32_t)word), (uint32_t)(word >> 32));
	}
	while (size--)
		seed = mix(seed, *at++);
	return seed;
}

/* Returns the text's number, or else 0 and the key that is free for it. */
static uint32_t look_up_name(const struct names *names, const char *text,
			     size_t length, uint64_t *free_key)
{
	uint64_t key = hash_bytes(0, text, length);

	/* Where two strings have one hash, the later takes the next key. */
	for (uint32_t number; (number = hash_get(&names->index, key)); key++) {
		const char *known = names_get(names, number);

		if (!strncmp(known, text, length) && !known[length])
			return number;
	}
	*free_key = key;
	return 0;
}

uint32_t names_find(const struct names *names, const char *text)
{
	uint64_t key;

	return look_up_name(names, text, strlen(text), &key);
}

uint32_t names_add(struct names *names, const char *text, size_t length)
{
	uint64_t key = 0;

	length = strnlen(text, length);

	const uint32_t number = look_up_name(names, text, length, &key);

	if (number || !length)
		return number;

	char *copy = strndup(text, length);

	if (copy && array_reserve(&names->texts, 1) &&
	    hash_set(&names->index, key, (uint32_t)names->texts.count + 1)) {
		names->texts.list[names->texts.count++] = copy;
		return (uint32_t)names->texts.count;
	}
	free(copy);
	names->failed = true;
	return 0;
}

const char *names_get(const struct names *names, uint32_t number)
{
	return number ? names->texts.list[number - 1] : "";
}

void names_free(struct names *names)
{
	while (names->texts.count)
		free(names->texts.list[--names->texts.count]);
	free(names->texts.list);
	hash_free(&names->index);
	*names = (struct names){ 0 };
}
