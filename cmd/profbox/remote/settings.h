/* What the command line says about a run on other machines. */
#ifndef REMOTE_SETTINGS_H
#define REMOTE_SETTINGS_H

#include "lib/base/strvec.h"

struct remote_settings {
	struct strvec targets;
	const char *chdir, *remote_dir; /* on the target */
	const char *into;		/* on this machine */
	const char *fetch;		/* the name of an earlier run */
};

#endif
