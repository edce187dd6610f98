/*
 * Works out which program to run for the command that the user typed. A script
 * whose "#!" line names node or d8 is run through that engine, so that V8's
 * flags go to the engine and not to the script.
 */
#ifndef D8_LAUNCH_H
#define D8_LAUNCH_H

#include <limits.h>

#include "lib/base/strvec.h"

struct launch {
	char program[PATH_MAX]; /* an absolute path */
	struct strvec args;
	bool is_script; /* the program is a script of some other interpreter */
	/*
	 * False for a script that is not known to wrap an engine. Such a script
	 * may ignore --version and do its work, so it must run only once.
	 */
	bool may_be_probed;
};

/* Fails with 126 or 127 as a shell would. Call launch_free() either way. */
int launch_resolve(struct launch *launch, const char *const *command);
void launch_free(struct launch *launch);

#endif
