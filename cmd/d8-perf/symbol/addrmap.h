/*
 * Which function an address of a process was in, at a given time. It is told
 * of all mappings, forks and compiled code first, in any order; then it is
 * sealed and asked. Running out of memory is remembered in the profile.
 */
#ifndef D8_ADDRMAP_H
#define D8_ADDRMAP_H

#include "cmd/d8-perf/report/profile.h"
#include "cmd/d8-perf/symbol/ranges.h"
#include "cmd/d8-perf/symbol/symbols.h"

#define KERNEL_PID UINT32_MAX

struct atlas {
	struct profile *profile;
	const char *folder; /* where debug files may be */
	bool split_tiers;
	struct cancel *cancel;

	struct names paths; /* an object has the number of its path, less 1 */
	ARRAY(struct object) objects;
	struct names entries; /* V8's names for code */
	struct hash entry_functions;
	range_set files, codes, births;
	struct answer *answers;
	char *saved_text; /* that the saved symbols point into */
};

/* Find it or add it; NULL without memory. It moves when another is added. */
struct object *atlas_object(struct atlas *atlas, const char *path);

void atlas_add_file(struct atlas *atlas, struct range range, const char *path);

/* With no time, the code is taken to have been there all along. */
void atlas_add_code(struct atlas *atlas, struct range range, const char *entry);

/* A process starts as a copy of its parent; or, with none, by an exec. */
void atlas_add_birth(struct atlas *atlas, uint32_t pid, uint32_t parent,
		     uint64_t time);

int atlas_seal(struct atlas *atlas);

uint32_t atlas_find(struct atlas *atlas, uint32_t pid, uint64_t address,
		    uint64_t time);

void atlas_free(struct atlas *atlas);

#endif
