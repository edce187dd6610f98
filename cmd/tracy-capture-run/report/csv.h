/* Zone statistics in the columns of Tracy's tracy-csvexport. */
#ifndef TRACY_CSV_H
#define TRACY_CSV_H

#include "cmd/tracy-capture-run/report/stats.h"

/* Fails only for lack of memory. Write errors stay in the stream. */
int csv_write_zones(FILE *out, const struct tracy_stats *stats);

#endif
