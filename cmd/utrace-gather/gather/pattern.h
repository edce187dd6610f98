/*
 * Compile a --fault-pattern with regcomp(). The syntax is that of extended
 * regular expressions, with \d, \s, \w, \b and lazy repeats added.
 */
#ifndef UTRACE_PATTERN_H
#define UTRACE_PATTERN_H

#include <regex.h>

/* Returns NULL, and then the caller must regfree(); or what is wrong. */
const char *pattern_compile(regex_t *regex, const char *pattern);

/*
 * Respell the few forms that musl would refuse, or read otherwise than the
 * manual says. out needs 3 bytes for each byte of the pattern, and one more.
 * Returns NULL, or what is wrong.
 */
const char *pattern_respell(char *out, const char *pattern);

#endif
