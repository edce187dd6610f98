/* A profile in the formats of other programs. Errors stay in the stream. */
#ifndef D8_EXPORTS_H
#define D8_EXPORTS_H

#include <stdio.h>

#include "cmd/d8-perf/report/profile.h"

/* flame.c: a page that needs no network. */
int write_flame_graph(FILE *out, const struct profile *profile,
		      const char *title);

/* pprof.c: its protocol buffer, uncompressed. */
void write_pprof(FILE *out, const struct profile *profile);

/* folded.c: a line for each stack, "outer;inner WEIGHT". */
void write_folded(FILE *out, const struct profile *profile);

#endif
