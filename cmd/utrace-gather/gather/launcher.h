/* Splits --launcher into words as a shell would, but expands nothing. */
#ifndef UTRACE_LAUNCHER_H
#define UTRACE_LAUNCHER_H

#include "lib/base/strvec.h"

struct launcher {
	struct strvec env; /* the NAME=value words in front */
	struct strvec argv;
};

/* Call launcher_free() after a failure too. */
int launcher_split(struct launcher *launcher, const char *text);
void launcher_free(struct launcher *launcher);

/*
 * The launcher as one quoted line, for the caller to free. NULL if out of
 * memory.
 */
char *launcher_quote(const struct launcher *launcher);

/* Fail unless the program exists. A PATH=... in the launcher is honoured. */
int launcher_check(const struct launcher *launcher);

#endif
