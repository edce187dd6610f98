/* profbox --on: run an applet on other machines, and bring its results here. */
#ifndef ON_H
#define ON_H

#include "cmd/profbox/remote/settings.h"
#include "lib/base/options.h"

/* The arguments are for profbox on the target, which has the given usage. */
int on_run(const struct remote_settings *settings, const struct usage *usage,
	   const char *const *arguments);

#endif
