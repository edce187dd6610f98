/*
 * Uploads a profile with Google's internal pprof. That pprof is assumed to be
 * installed wherever gcertstatus is.
 */
#ifndef D8_UPLOAD_H
#define D8_UPLOAD_H

#include "lib/proc/supervisor.h"

struct upload {
	char url[1024]; /* empty if nothing was uploaded */
};

bool upload_is_possible(void);

/* A missing certificate is not a failure: the user is shown what to run. */
int upload_profile(struct upload *upload, struct supervisor *sv,
		   const char *profile, const char *comment);

#endif
