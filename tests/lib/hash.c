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

/* Some callers take equal hashes for equal bytes. */
TEST(each_bit_and_the_length_change_the_hash)
{
	enum {
		SIZE_MOST = 40
	};
	uint8_t bytes[SIZE_MOST] = { 0 };
	struct hash seen = { 0 };
	size_t inputs = 0;

	for (size_t size = 0; size <= SIZE_MOST; size++) {
		inputs += hash_set(&seen, hash_bytes(0, bytes, size), true);
		for (size_t bit = 0; bit < 8 * size; bit++) {
			bytes[bit / 8] = (uint8_t)(1 << bit % 8);
			inputs += hash_set(&seen, hash_bytes(0, bytes, size),
					   true);
			bytes[bit / 8] = 0;
		}
	}
	ck_assert_uint_eq(seen.count, inputs);
	hash_free(&seen);
}
