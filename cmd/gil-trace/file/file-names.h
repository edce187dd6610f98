/* Names the files of a run, so that the ranks of one job do not collide. */
#ifndef GIL_FILE_NAMES_H
#define GIL_FILE_NAMES_H

#include "cmd/gil-trace/file/gilrec.h"
#include "cmd/gil-trace/record/launcher.h"
#include "lib/base/outfile.h"
#include "lib/base/strvec.h"

/* Where this gil-trace runs. */
struct origin {
	struct placement placement;
	char host[HOST_NAME_SIZE];
	struct strvec paths; /* owns the names that origin_rename() makes */
};

void origin_find(struct origin *origin);

/*
 * If other ranks run beside us, put "-HOST-rankN" before the extension of a
 * path that the user gave. It stays if it is NULL, is no regular file's, or
 * names this rank already.
 */
int origin_rename(struct origin *origin, const char **path);

/* A NULL path gets a new name with the date, the time and any rank. */
int open_timeline(struct outfile *timeline, const char *path,
		  const struct origin *origin);

/* Without a path, the recording goes beside the timeline, if that is a file. */
int open_recording(struct outfile *recording, const char *path,
		   const struct outfile *timeline, bool may_replace);

#endif
