/* Recognises GPU faults, hangs and resets among the kernel's messages. */
#ifndef UTRACE_FAULTS_H
#define UTRACE_FAULTS_H

#include <regex.h>

#include "lib/base/array.h"
#include "lib/base/strvec.h"

struct faults {
	ARRAY(regex_t) patterns;
};

/*
 * Compile the built-in patterns and those of --fault-pattern. Call
 * faults_free() after a failure too.
 */
int faults_compile(struct faults *faults, const struct strvec *user_patterns);
void faults_free(struct faults *faults);

bool faults_match(const struct faults *faults, const char *message);

#endif
