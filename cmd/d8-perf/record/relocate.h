/*
 * Rewrites the jitdumps' paths in a perf.data file after the jitdumps have
 * moved, because perf inject opens each one by its recorded absolute path.
 */
#ifndef D8_RELOCATE_H
#define D8_RELOCATE_H

#include "cmd/d8-perf/read/summary.h"

/*
 * Copy a data file that is not opaque. In the copy, each jitdump that the
 * summary marks as moved has a path in the folder.
 */
bool relocate_copy(const char *path, FILE *out,
		   const struct perf_summary *summary, const char *folder);

/* Replace the file by such a copy. A failure leaves the file as it was. */
int relocate_rewrite(const char *path, const struct perf_summary *summary,
		     const char *folder);

/*
 * Under --on, give each mapped file of the run the path that it will have on
 * the user's machine, so that perf report finds the jitted code there.
 */
int relocate_for_download(const char *path);

/*
 * Mark as moved each jitdump that is in the folder, and no longer at its
 * recorded path. Returns whether there is any.
 */
bool relocate_find_moved(struct perf_summary *summary, const char *folder);

#endif
