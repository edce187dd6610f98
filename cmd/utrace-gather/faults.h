/* Telling a GPU's faults, hangs and resets from the rest of the kernel log. */
#ifndef UTRACE_FAULTS_H
#define UTRACE_FAULTS_H

#include <regex.h>

#include "lib/words.h"

/* The user's own patterns. With none, the built-in table still applies. */
struct faults {
	regex_t *patterns;
	size_t count;
};

int faults_compile(struct faults *faults, const struct words *patterns);
void faults_free(struct faults *faults);

bool faults_match(const struct faults *faults, const char *message);

#endif
