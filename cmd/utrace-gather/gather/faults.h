/* Recognises GPU faults, hangs and resets among the kernel's messages. */
#ifndef UTRACE_FAULTS_H
#define UTRACE_FAULTS_H

#include <regex.h>

#include "lib/base/array.h"
#include "lib/base/strvec.h"

struct faults {
	ARRAY(regex_t) patterns;
	bool has_known; /* the built-in pattern is among them */
};

/*
 * Compile the patterns of --fault-pattern. Call faults_free() after a failure
 * too.
 */
int faults_compile(struct faults *faults, const struct strvec *user_patterns);
void faults_free(struct faults *faults);

/* Whether a built-in pattern or one of --fault-pattern is in the message. */
bool faults_match(struct faults *faults, const char *message);

#endif
