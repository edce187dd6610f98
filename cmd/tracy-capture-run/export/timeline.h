/* Export a recording as a timeline that Perfetto opens. */
#ifndef TRACY_TIMELINE_H
#define TRACY_TIMELINE_H

#include "cmd/tracy-capture-run/read/recording.h"

/*
 * The path chooses the format, as in trace-writer.h. Write errors stay in the
 * stream for the caller to check.
 */
int export_timeline(FILE *out, const char *path, struct recording *recording);

#endif
