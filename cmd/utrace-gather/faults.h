/* Telling a GPU's faults, hangs and resets from the rest of the kernel log. */
#ifndef UTRACE_FAULTS_H
#define UTRACE_FAULTS_H

#include "lib/words.h"

/* The patterns are the user's own. With none, the built-in table still applies.
 */
int faults_check(const struct words *patterns);
bool faults_match(const struct words *patterns, const char *message);

#endif
