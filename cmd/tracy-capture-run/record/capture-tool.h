/*
 * Start Tracy's tracy-capture, and check and collect the .tracy that it writes.
 */
#ifndef TRACY_CAPTURE_TOOL_H
#define TRACY_CAPTURE_TOOL_H

#include "lib/base/outfile.h"
#include "lib/proc/supervisor.h"

/*
 * Returns what is wrong with a .tracy file, as words for a message, or NULL if
 * nothing is. A file with an unknown header is accepted.
 */
const char *capture_file_problem(const char *path);

/*
 * Start the tool, which connects to the address and port. The tool begins by
 * deleting its output file, so it is never given the name trace->part, which
 * reserves the trace's name. The name that it is given is stored in file.
 */
int capture_tool_start(struct supervisor *sv, struct child *tool,
		       const char *path, const char *address, uint16_t port,
		       const struct outfile *trace, char file[PATH_MAX]);

/* After the tool has exited, check its file and make that file trace->part. */
int capture_tool_collect(const struct outfile *trace, const struct child *tool,
			 const char *file);

#endif
