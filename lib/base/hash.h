/* A hash table of numbers, and a table of interned strings. Zeroed, each is
 * empty. */
#ifndef HASH_H
#define HASH_H

#include "lib/base/array.h"

/* Multiplying by this constant mixes a key into the upper bits. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Maps a 64-bit key to a value other than 0. */
struct hash {
	struct slot *slots;
	size_t count, size;
};

static inline uint64_t key_of_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* Returns 0 if the key is not in the table. */
uint32_t hash_get(const struct hash *table, uint64_t key);
bool hash_set(struct hash *table, uint64_t key, uint32_t value);
void hash_remove(struct hash *table, uint64_t key);
void hash_free(struct hash *table);

/* A key for any bytes. A collision is too unlikely to be worth handling. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

/*
 * Interned strings. Each is stored once, never moves, and has a number; "" has
 * number 0. If memory runs out, names_add() returns 0 and sets failed.
 */
struct names {
	ARRAY(char *) texts;
	struct hash index;
	bool failed;
};

/* The text ends at the length, or at a NUL before it. */
uint32_t names_add(struct names *names, const char *text, size_t length);
const char *names_get(const struct names *names, uint32_t number);
void names_free(struct names *names);

/* Returns 0 if the text has not been added. */
uint32_t names_find(const struct names *names, const char *text);

#endif
