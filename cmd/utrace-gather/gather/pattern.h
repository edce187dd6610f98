/*
 * Extended regular expressions, for a yes or a no on one short line. libc's
 * would be a tenth of the binary. \d, \s, \w and \b are known too.
 */
#ifndef UTRACE_PATTERN_H
#define UTRACE_PATTERN_H

#include "lib/base/base.h"

enum {
	PATTERN_LINE_MAX = 1023, /* as the kernel's; the rest is ignored */
};

/* What is wrong with it, or NULL. */
const char *pattern_fault(const char *pattern);

bool pattern_is_in(const char *pattern, const char *line);

#endif
