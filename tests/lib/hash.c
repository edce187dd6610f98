/* The hash table of numbers. */
#include "lib/base/hash.h"
#include "tests/support/test.h"

TEST(removing_a_key_keeps_the_others)
{
	enum {
		KEYS = 3000
	}; /* nearly as full as a table gets */
	struct hash table = { 0 };
	size_t wrong = 0;

	hash_remove(&table, 1);
	for (uint32_t key = 0; key < KEYS; key++)
		wrong += !hash_set(&table, (uint64_t)key * key, key + 1);
	for (uint32_t key = 0; key < 2 * KEYS; key += 3)
		hash_remove(&table, (uint64_t)key * key);
	for (uint32_t key = 0; key < KEYS; key++)
		wrong += hash_get(&table, (uint64_t)key * key) !=
			 (key % 3 ? key + 1 : 0);
	ck_assert_uint_eq(wrong, 0);
	ck_assert_uint_eq(table.count, KEYS - KEYS / 3);
	hash_free(&table);
}
