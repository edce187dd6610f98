#include "cmd/gil-trace/cpython/remote-threads.h"

#include <string.h>

/* Offsets that hold from 3.7 to 3.15, in a build with the GIL. */
enum {
	MODULE_DICT = 16,
	DICT_KEYS = 32,
	DICT_VALUES = 40,
	TYPE_BASIC_SIZE = 32,
	TYPE_DICT_OFFSET = 288,
	INT_DIGITS = 24,
	MANAGED_DICT = 24,   /* before the object, from 3.11 */
	MANAGED_VALUES = 32, /* before the object, in 3.11 only */
};

enum {
	DIGIT_BITS = 30,
	ENTRIES_MAX = 16384,
	ATTRIBUTES_MAX = 128,	  /* searched for each thread's name */
	INTERPRETER_WORDS = 1024, /* sys.modules is among the first of them */
};

/* A dictionary, or an instance's values with its class's keys. */
struct dict_view {
	uint64_t entries, count, values;
	uint64_t entry_size; /* an entry ends with its key and its value */
};

static struct dict_view open_keys(const struct remote *remote, uint64_t keys,
				  uint64_t values)
{
	uint64_t head[5];
	struct dict_view table = { 0 };

	if (!remote_read(remote, keys, head, sizeof head))
		return table;
	if (remote->python->minor < 11) {
		const uint64_t slots = head[1], width = slots <= 0xff	  ? 1
							: slots <= 0xffff ? 2
									  : 4;

		table = (struct dict_view){ keys + 40 + slots * width, head[4],
					    values, 24 };
	} else {
		const uint64_t log2_index_bytes = head[1] >> 8 & 63,
			       only_strings = head[1] >> 16 & 0xff;

		table = (struct dict_view){
			keys + 32 + (UINT64_C(1) << log2_index_bytes), head[3],
			values, only_strings ? 16 : 24
		};
	}
	/* From 3.13 the values have a word of counts in front. */
	if (values && remote->python->minor >= 13)
		table.values += 8;
	if (table.count > ENTRIES_MAX)
		table.count = 0;
	return table;
}

static struct dict_view open_dict(const struct remote *remote, uint64_t dict)
{
	if (!remote_has_type(remote, dict, remote->python->dict_type))
		return (struct dict_view){ 0 };
	return open_keys(remote, remote_word(remote, dict + DICT_KEYS),
			 remote_word(remote, dict + DICT_VALUES));
}

static uint64_t key_at(const struct remote *remote,
		       const struct dict_view *table, uint64_t index)
{
	return remote_word(
		remote, table->entries + (index + 1) * table->entry_size - 16);
}

static uint64_t value_at(const struct remote *remote,
			 const struct dict_view *table, uint64_t index)
{
	return remote_word(
		remote,
		table->values
			? table->values + 8 * index
			: table->entries + (index + 1) * table->entry_size - 8);
}

/* Search the first entries, up to the limit, for a key that is a string. */
static uint64_t look_up(const struct remote *remote, struct dict_view table,
			const char *name, uint64_t limit)
{
	char key[32];

	for (uint64_t i = 0; i < table.count && i < limit; i++)
		if (remote_string(remote, key_at(remote, &table, i), key,
				  sizeof key) &&
		    !strcmp(key, name))
			return value_at(remote, &table, i);
	return 0;
}

static struct dict_view open_attributes(const struct remote *remote,
					uint64_t object)
{
	const struct python *python = remote->python;
	const uint64_t type =
		remote_word(remote, object + python->layout.object_type);

	if (python->minor < 11)
		return open_dict(
			remote,
			remote_word(
				remote,
				object + remote_word(remote,
						     type + TYPE_DICT_OFFSET)));

	const uint64_t dict = remote_word(remote, object - MANAGED_DICT);

	/*
	 * 3.12 keeps a dict there, or else the address of the values less one.
	 */
	if (dict && dict % 2 == 0)
		return open_dict(remote, dict);
	return open_keys(
		remote,
		remote_word(remote, type + python->layout.type_cached_keys),
		python->minor == 11
			? remote_word(remote, object - MANAGED_VALUES)
		: python->minor == 12
			? dict + 1
			: object + remote_word(remote, type + TYPE_BASIC_SIZE));
}

/*
 * The offset of sys.modules in the interpreter differs in every release. Search
 * for the only dictionary whose first key is "sys".
 */
static uint64_t find_modules(const struct remote *remote)
{
	uint64_t words[INTERPRETER_WORDS];
	size_t count = remote->python->minor < 9    ? 16
		       : remote->python->minor < 13 ? 128
						    : LENGTH(words);

	if (!remote_read(remote, remote->interpreter, words, 8 * count))
		return 0;
	for (size_t i = 0; i < count; i++)
		if (remote_has_type(remote,
				    look_up(remote, open_dict(remote, words[i]),
					    "sys", 1),
				    remote->python->module_type))
			return words[i];
	return 0;
}

/* A thread's ident is an address, which as an int has exactly two digits. */
static uint64_t read_ident(const struct remote *remote, uint64_t object)
{
	const uint64_t digits = remote_word(remote, object + INT_DIGITS);

	return (digits & UINT32_MAX) | digits >> 32 << DIGIT_BITS;
}

void remote_thread_names(struct remote *remote,
			 void (*found)(void *context, pid_t tid,
				       const char *name),
			 void *context)
{
	if (remote->python->free_threaded)
		return;
	if (!remote->modules)
		remote->modules = find_modules(remote);
	if (!remote->active_threads) {
		uint64_t module =
			look_up(remote, open_dict(remote, remote->modules),
				"threading", ENTRIES_MAX);

		remote->active_threads = look_up(
			remote,
			open_dict(remote,
				  remote_word(remote, module + MODULE_DICT)),
			"_active", ENTRIES_MAX);
	}

	const struct dict_view active =
		open_dict(remote, remote->active_threads);

	for (uint64_t i = 0; i < active.count; i++) {
		const pid_t tid = remote_tid(
			remote, read_ident(remote, key_at(remote, &active, i)));
		char name[256];

		if (tid &&
		    remote_string(remote,
				  look_up(remote,
					  open_attributes(
						  remote,
						  value_at(remote, &active, i)),
					  "_name", ATTRIBUTES_MAX),
				  name, sizeof name))
			found(context, tid, name);
	}
}
