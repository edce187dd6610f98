/*
 * Evaluates --filter, which is a subset of Python expressions. No syntax tree
 * is built: the text is evaluated while it is parsed, once for each event.
 */
#ifndef UTRACE_FILTER_H
#define UTRACE_FILTER_H

#include "cmd/utrace-gather/compare/filter/scanner.h"

/* If params is NULL, only the syntax is checked. */
struct filter_result filter_apply(const char *filter,
				  const struct params *params);

#endif
