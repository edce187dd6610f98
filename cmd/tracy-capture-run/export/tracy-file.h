/* Convert a recording to a .tracy file, with none of Tracy's tools. */
#ifndef TRACY_TRACY_FILE_H
#define TRACY_TRACY_FILE_H

#include "cmd/tracy-capture-run/read/recording.h"

/*
 * Write the events between recording->from and recording->to. The path names
 * the output in messages, and a temporary file is made beside it. Write errors
 * stay in the stream. The caller may then call recording_warn().
 */
int export_tracy_file(FILE *out, const char *path, struct recording *recording);

#endif
