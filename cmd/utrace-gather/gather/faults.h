/* Telling a GPU's faults, hangs and resets from the rest of the kernel log. */
#ifndef UTRACE_FAULTS_H
#define UTRACE_FAULTS_H

#include "lib/base/strvec.h"

/* The patterns are the user's own. With none, the built-in table still applies.
 */
int faults_check(const struct strvec *patterns);
bool faults_match(const struct strvec *patterns, const char *message);

#endif
