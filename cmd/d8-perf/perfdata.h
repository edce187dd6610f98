/* perf.data, as far as it takes to count samples and to find V8's dumps. */
#ifndef D8_PERFDATA_H
#define D8_PERFDATA_H

#include <stdio.h>

#include "lib/base.h"

/* V8 maps its jit-PID.dump for no other reason than to leave this record. */
struct dump {
	struct dump *next;
	uint32_t pid; /* as in its name */
	uint64_t time;
	bool moved;
	char path[];
};

struct perfdata {
	bool opaque; /* records are compressed, or hardware traces come between
		      */
	uint64_t samples, lost;
	struct dump *dumps;
};

/* NULL, or what is wrong with the file. Free the summary either way. */
const char *perfdata_scan(const char *path, struct perfdata *summary);
void perfdata_free(struct perfdata *summary);

/* Copy a file that is not opaque, with the moved dumps now in the folder. */
bool perfdata_redirect(const char *path, FILE *out, const struct dump *dumps,
		       const char *folder);

#endif
