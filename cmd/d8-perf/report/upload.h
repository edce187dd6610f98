/* Google's own pprof can upload a profile. It comes with gcertstatus. */
#ifndef D8_UPLOAD_H
#define D8_UPLOAD_H

#include "lib/proc/supervisor.h"

struct upload {
	char url[1024]; /* empty if nothing was uploaded */
};

bool upload_is_possible(void);

/* Having no certificate is no failure; the user is told what to run. */
int upload_profile(struct upload *upload, struct supervisor *sv,
		   const char *profile, const char *comment);

#endif
