/*
 * The address map says which code was at an address of a process at a given
 * time. Add all mappings, processes and generated code, in any order; then seal
 * the map, and search it.
 */
#ifndef D8_ADDRMAP_H
#define D8_ADDRMAP_H

#include "cmd/d8-perf/symbol/ranges.h"
#include "cmd/d8-perf/symbol/symbols.h"
#include "lib/base/hash.h"

#define KERNEL_PID UINT32_MAX

enum {
	CODE_UNKNOWN, /* the id of an address where nothing was mapped */
};

/* What V8 or the linker calls a piece of code. The map owns the strings. */
struct code_name {
	const char *name; /* NULL for a file's code that has no symbol */
	const char *file; /* NULL for code that V8 generated */
};

/* To make one, zero it and set the first two members. */
struct addrmap {
	const char *folder; /* is searched for separate debug files */
	struct task *task;
	bool failed; /* memory ran out */

	struct names paths; /* the path with number n is that of object n - 1 */
	ARRAY(struct object) objects;
	struct names entries;  /* V8's names for its code */
	struct hash entry_ids; /* from the number of such a name to a code id */
	ARRAY(struct code_name) code_names; /* by code id */
	range_set files, codes, processes;
	char *saved_text; /* holds the names from the .symbols file */
};

/*
 * Find or add the object with this path. Returns NULL if memory runs out. The
 * pointer is valid until another object is added.
 */
struct object *addrmap_object(struct addrmap *map, const char *path);

void addrmap_add_file(struct addrmap *map, struct range range,
		      const char *path);

/* Code whose time is 0 counts as present from the start. */
void addrmap_add_code(struct addrmap *map, struct range range,
		      const char *entry);

/*
 * Add a fork, which copies the parent's mappings. A parent of 0 means an exec,
 * which starts with none.
 */
void addrmap_add_process(struct addrmap *map, uint32_t pid, uint32_t parent,
			 uint64_t time);

int addrmap_seal(struct addrmap *map);

struct location {
	/* An index into code_names; ids are given out as code is found. */
	uint32_t code_id;
	/* For generated code: its range's offset, and the place in that code.
	 */
	uint32_t lines, offset;
};

/* The period is narrowed to the time during which the result stays the same. */
struct location addrmap_find(struct addrmap *map, uint32_t pid,
			     uint64_t address, uint64_t time,
			     struct period *period);

void addrmap_free(struct addrmap *map);

#endif
