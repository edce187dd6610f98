/* The places in a program where zones begin, each under a small number. */
#ifndef TRACY_SITES_H
#define TRACY_SITES_H

#include "cmd/tracy-capture-run/answers.h"

#define UNNAMED "(unnamed)"

/* A pointer of the client's, or texts that came with the zone. */
struct site {
	uint64_t pointer;
	uint32_t name, function, file, line;
};

/* Site 0 stands in for any that cannot be added. */
struct sites {
	ARRAY(struct site) all;
	bool failed; /* for lack of memory */
	struct hash by_pointer, by_hash;
	struct names names;
};

struct place {
	const char *name, *function, *file; /* the last two may be NULL */
	uint32_t line;
};

/* Of a zeroed one. False without memory; free them either way. */
bool sites_open(struct sites *sites);
void sites_free(struct sites *sites);

uint32_t sites_find(struct sites *sites, uint64_t pointer);
uint32_t sites_find_dynamic(struct sites *sites, struct tail tail);

struct place sites_place(const struct sites *sites,
			 const struct answers *answers, uint32_t number);

#endif
