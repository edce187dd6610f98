/* Hash tables: of numbers, and of strings. A zeroed one is empty. */
#ifndef HASH_H
#define HASH_H

#include "lib/base/array.h"

/* A product with this has well-mixed upper bits. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* From a key to a value other than 0. */
struct hash {
	struct slot *slots;
	size_t count, size;
};

static inline uint64_t key_of_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* 0 if the key is not there. */
uint32_t hash_get(const struct hash *table, uint64_t key);
bool hash_set(struct hash *table, uint64_t key, uint32_t value);
void hash_free(struct hash *table);

/*
 * Each string is kept once, stays in place and has a number; that of "" is 0.
 * Running out of memory gives "" too, and is remembered.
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

#endif
