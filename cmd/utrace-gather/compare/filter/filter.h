/*
 * The part of Python in which people write --filter. There is no tree: the text
 * is parsed each time, and evaluated as it is.
 */
#ifndef UTRACE_FILTER_H
#define UTRACE_FILTER_H

#include "cmd/utrace-gather/compare/params.h"

enum {
	FILTER_LENGTH_MAX = 4096,
	FILTER_DEPTH_MAX = 64,
};

struct verdict {
	bool passes;
	char problem[160]; /* empty if there is none */
	size_t column;	   /* of the problem, in characters from 1 */
};

/* With NULL for the parameters, only the form is checked. */
struct verdict filter_apply(const char *filter, const struct params *params);

#endif
