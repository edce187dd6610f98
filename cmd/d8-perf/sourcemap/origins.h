/*
 * What source maps say of the positions in a profile, and the .maps file that
 * keeps this with a recording; see d8-perf.maps(5).
 */
#ifndef D8_SOURCEMAP_ORIGINS_H
#define D8_SOURCEMAP_ORIGINS_H

#include <stdio.h>

#include "cmd/d8-perf/read/analysis.h"

struct origin {
	struct position generated;
	struct position original; /* all 0 if the map has none */
	/* For the start of a function: V8's name, and the map's identifier. */
	uint32_t generated_name, name;
};

/* To make one, zero it and set the first member. */
struct origins {
	struct analysis
		*analysis;	  /* takes the strings and the sources' texts */
	ARRAY(struct origin) all; /* sorted by generated position */
	struct hash scripts;	  /* the files whose map has been applied */
};

/* List the positions of all functions and frames, as yet without originals. */
void origins_collect(struct origins *origins);

/* Returns NULL if the position is not listed. */
struct origin *origins_find(const struct origins *origins,
			    struct position generated);

/*
 * Take the originals from the text of a .maps file, which is overwritten.
 * Returns NULL, or what is wrong with the text.
 */
const char *origins_read(struct origins *origins, char *text);
void origins_write(const struct origins *origins, FILE *out);

void origins_free(struct origins *origins);

#endif
