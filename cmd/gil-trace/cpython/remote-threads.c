/* sys.modules["threading"]._active[ident]._name, by hand. */
#include <string.h>

#include "cmd/gil-trace/cpython/remote.h"

/* Offsets that hold from 3.7 to 3.15, in a build with the GIL. */
enum {
	MODULE_DICT = 16,
	DICT_KEYS = 32,
	DICT_VALUES = 40,
	TYPE_BASIC_SIZE = 32,
	TYPE_DICT_OFFSET = 288,
	INT_DIGITS = 24,
	MANAGED_DICT = 24,   /* before the object, from 3.11 */
	MANAGED_VALUES = 32, /* likewise, in 3.11 only */
};

enum {
	DIGIT_BITS = 30,
	ENTRIES_MAX = 16384,
	ATTRIBUTES_MAX = 128,	  /* searched for each thread's name */
	INTERPRETER_WORDS = 1024, /* sys.modules is among the first of them */
};

/* A dictionary, or an instance's values with its class's keys. */
struct hash {
	uint64_t entries, count, values;
	uint64_t entry_size; /* an entry ends with its key and its value */
};

static struct hash open_keys(const struct peek *peek, uint64_t keys,
			     uint64_t values)
{
	uint64_t head[5];
	struct hash table = { 0 };

	if (!peek_bytes(peek, keys, head, sizeof head))
		return table;
	if (peek->python->minor < 11) {
		const uint64_t slots = head[1], width = slots <= 0xff	  ? 1
							: slots <= 0xffff ? 2
									  : 4;

		table = (struct hash){ keys + 40 + slots * width, head[4],
				       values, 24 };
	} else {
		const uint64_t log2_index_bytes = head[1] >> 8 & 63,
			       only_strings = head[1] >> 16 & 0xff;

		table = (struct hash){
			keys + 32 + (UINT64_C(1) << log2_index_bytes), head[3],
			values, only_strings ? 16 : 24
		};
	}
	/* From 3.13 the values have a word of counts in front. */
	if (values && peek->python->minor >= 13)
		table.values += 8;
	if (table.count > ENTRIES_MAX)
		table.count = 0;
	return table;
}

static struct hash open_dict(const struct peek *peek, uint64_t dict)
{
	if (!peek_has_type(peek, dict, peek->python->dict_type))
		return (struct hash){ 0 };
	return open_keys(peek, peek_word(peek, dict + DICT_KEYS),
			 peek_word(peek, dict + DICT_VALUES));
}

static uint64_t key_at(const struct peek *peek, const struct hash *table,
		       uint64_t index)
{
	return peek_word(peek,
			 table->entries + (index + 1) * table->entry_size - 16);
}

static uint64_t value_at(const struct peek *peek, const struct hash *table,
			 uint64_t index)
{
	return peek_word(peek,
			 table->values
				 ? table->values + 8 * index
				 : table->entries +
					   (index + 1) * table->entry_size - 8);
}

/* Search the first entries, up to the limit, for a key that is a string. */
static uint64_t look_up(const struct peek *peek, struct hash table,
			const char *name, uint64_t limit)
{
	char key[32];

	for (uint64_t i = 0; i < table.count && i < limit; i++)
		if (peek_string(peek, key_at(peek, &table, i), key,
				sizeof key) &&
		    !strcmp(key, name))
			return value_at(peek, &table, i);
	return 0;
}

static struct hash open_attributes(const struct peek *peek, uint64_t object)
{
	const struct python *python = peek->python;
	const uint64_t type =
		peek_word(peek, object + python->layout.object_type);

	if (python->minor < 11)
		return open_dict(
			peek,
			peek_word(peek,
				  object + peek_word(peek,
						     type + TYPE_DICT_OFFSET)));

	const uint64_t dict = peek_word(peek, object - MANAGED_DICT);

	/* 3.12 keeps either there, and marks the values by subtracting one. */
	if (dict && dict % 2 == 0)
		return open_dict(peek, dict);
	return open_keys(
		peek, peek_word(peek, type + python->layout.type_cached_keys),
		python->minor == 11 ? peek_word(peek, object - MANAGED_VALUES)
		: python->minor == 12
			? dict + 1
			: object + peek_word(peek, type + TYPE_BASIC_SIZE));
}

/* Its offset moves with every release. Only sys.modules starts with sys. */
static uint64_t find_modules(const struct peek *peek)
{
	uint64_t words[INTERPRETER_WORDS];
	size_t count = peek->python->minor < 9	  ? 16
		       : peek->python->minor < 13 ? 128
						  : LENGTH(words);

	if (!peek_bytes(peek, peek->interpreter, words, 8 * count))
		return 0;
	for (size_t i = 0; i < count; i++)
		if (peek_has_type(
			    peek,
			    look_up(peek, open_dict(peek, words[i]), "sys", 1),
			    peek->python->module_type))
			return words[i];
	return 0;
}

/* An address is more than one digit of 30 bits, and less than three. */
static uint64_t read_ident(const struct peek *peek, uint64_t object)
{
	const uint64_t digits = peek_word(peek, object + INT_DIGITS);

	return (digits & UINT32_MAX) | digits >> 32 << DIGIT_BITS;
}

void peek_thread_names(struct peek *peek,
		       void (*found)(void *context, pid_t tid,
				     const char *name),
		       void *context)
{
	if (peek->python->free_threaded)
		return;
	if (!peek->modules)
		peek->modules = find_modules(peek);
	if (!peek->active_threads) {
		uint64_t module = look_up(peek, open_dict(peek, peek->modules),
					  "threading", ENTRIES_MAX);

		peek->active_threads = look_up(
			peek,
			open_dict(peek, peek_word(peek, module + MODULE_DICT)),
			"_active", ENTRIES_MAX);
	}

	const struct hash active = open_dict(peek, peek->active_threads);

	for (uint64_t i = 0; i < active.count; i++) {
		const pid_t tid = peek_tid(
			peek, read_ident(peek, key_at(peek, &active, i)));
		char name[64];

		if (tid &&
		    peek_string(
			    peek,
			    look_up(peek,
				    open_attributes(peek,
						    value_at(peek, &active, i)),
				    "_name", ATTRIBUTES_MAX),
			    name, sizeof name))
			found(context, tid, name);
	}
}
