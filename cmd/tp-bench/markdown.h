/*
 * --markdown: writes the builds, and the tables and failures of every trace. In
 * a comparison, the verdict's table of figures replaces the traces' tables.
 */
#ifndef TP_MARKDOWN_H
#define TP_MARKDOWN_H

#include <stdio.h>

#include "cmd/tp-bench/measurements.h"

/* A write error stays in the stream, for the caller to find. */
void markdown_write(FILE *out, const struct measurements *all);

#endif
