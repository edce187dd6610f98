/* Writes a comparison as a web page, for --html. */
#ifndef UTRACE_PAGE_H
#define UTRACE_PAGE_H

#include "cmd/utrace-gather/compare/comparison.h"

/* Call gate_warn() first, because the page repeats its warnings. */
int write_comparison_page(FILE *out, const struct comparison *c);

#endif
