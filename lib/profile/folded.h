/*
 * Folded stacks, as flamegraph.pl takes them: a line for each stack, with its
 * functions from the outside in, joined by ";", and then a space and a count.
 */
#ifndef FOLDED_H
#define FOLDED_H

#include <stdio.h>

#include "lib/profile/totals.h"

enum {
	FOLDED_LINE_MAX = 1 << 20,
	FOLDED_STACKS_MAX = 1 << 24, /* distinct ones, with all their callers */
};

/* Counts are in totals->period. Write errors stay in the stream. */
int folded_write(FILE *out, const struct totals *totals);

/* Returns the function that a label in the file stands for. It may edit it. */
typedef uint32_t folded_namer(void *context, char *label);

/* Add the file's stacks to a thread of the profile. The path is for messages.
 */
int folded_read(struct profile *profile, uint32_t thread, FILE *in,
		const char *path, folded_namer *namer, void *context);

#endif
