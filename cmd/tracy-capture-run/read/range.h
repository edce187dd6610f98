/* The part of a recording that --range selects. */
#ifndef TRACY_RANGE_H
#define TRACY_RANGE_H

#include "cmd/tracy-capture-run/read/recording.h"

/* Check the syntax of FROM:TO, which may be NULL. Returns 0 or STATUS_USAGE. */
int range_check(const char *text);

/*
 * Set recording->from and recording->to by a checked text; NULL selects all.
 * To find frames, this reads the recording and rewinds it.
 */
int range_select(struct recording *recording, const char *text);

#endif
