/* The --launcher string, split into words as a shell would, with no expansion.
 */
#ifndef UTRACE_LAUNCHER_H
#define UTRACE_LAUNCHER_H

#include "lib/base/strvec.h"

struct launcher {
	struct strvec env; /* the NAME=value words in front */
	struct strvec argv;
};

/* Free it after a failure too. */
int launcher_split(struct launcher *launcher, const char *text);
void launcher_free(struct launcher *launcher);

/* The variables and words as one line, for the caller to free; or NULL. */
char *launcher_quote(const struct launcher *launcher);

/* Fail unless the program can be found, on the launcher's own PATH if any. */
int launcher_check(const struct launcher *launcher);

#endif
