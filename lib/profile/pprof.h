/* A profile in pprof's format, uncompressed, with lines and thread labels. */
#ifndef PPROF_H
#define PPROF_H

#include <stdio.h>

#include "lib/profile/totals.h"

/* Fails only for lack of memory. Write errors stay in the stream. */
int pprof_write(FILE *out, const struct totals *totals);

#endif
