/* The times and peak memory that decide the verdict on --out. */
#ifndef TP_FIGURES_H
#define TP_FIGURES_H

#include "cmd/tp-bench/measurements.h"
#include "lib/format/verdict.h"

void figures_add(struct verdict *verdict, const struct measurements *all);

#endif
