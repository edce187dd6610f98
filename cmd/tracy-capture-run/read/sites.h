/*
 * A site is a source location at which zones begin. This table gives each site
 * a small number.
 */
#ifndef TRACY_SITES_H
#define TRACY_SITES_H

#include "cmd/tracy-capture-run/read/answers.h"

#define UNNAMED "(unnamed)"

/*
 * A static site is known by the client's pointer. A dynamic site has no
 * pointer, and its texts, which came with the zone, are numbers in
 * sites->names.
 */
struct site {
	uint64_t pointer;
	uint32_t name, function, file, line;

	/* Each ZoneName() of a site makes a copy of the site. */
	uint32_t zone_name, original; /* both are 0 in the original */
	uint32_t copies;
};

/* The sites of the zones that are open on a track. Path 0 has none. */
struct zone_path {
	uint32_t outer, site, depth;
};

/* Site 0 stands in for any that cannot be added. */
struct sites {
	ARRAY(struct site) all;
	bool failed;	    /* memory ran out */
	bool dropped_names; /* a ZoneName() was past the limits */
	bool dropped_paths; /* a path was past the limits */
	ARRAY(struct zone_path) paths;
	size_t copies;
	struct hash by_path, by_pointer, by_hash, by_zone_name;
	struct names names;
};

struct source_location {
	const char *name, *function, *file; /* the last two may be NULL */
	uint32_t line;
	const char *site_name; /* the name before any ZoneName() */
};

/*
 * Initialise a zeroed table. Returns false if memory runs out; call
 * sites_free() in either case.
 */
bool sites_open(struct sites *sites);
void sites_free(struct sites *sites);

uint32_t sites_find(struct sites *sites, uint64_t pointer);
uint32_t sites_find_dynamic(struct sites *sites, struct tail tail);

/* The site for a zone after ZoneName(). Past the limits, the original site. */
uint32_t sites_rename(struct sites *sites, uint32_t number, const char *name);

/* The path of a zone inside another path. Past the limits, the outer path. */
uint32_t sites_find_path(struct sites *sites, uint32_t outer, uint32_t site);

struct source_location sites_location(const struct sites *sites,
				      const struct answers *answers,
				      uint32_t number);

#endif
