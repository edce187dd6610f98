/* A .tracy, and the tracy-capture that writes it. */
#ifndef TRACY_CAPTURE_TOOL_H
#define TRACY_CAPTURE_TOOL_H

#include "lib/base/outfile.h"
#include "lib/proc/supervisor.h"

/* NULL, or what is wrong with the file. One of an unknown kind passes. */
const char *capture_file_problem(const char *path);

/*
 * Have the tool connect to run->port. It deletes its file at first, so it is
 * never given the name of run->trace's part; the name that it gets is put in
 * file.
 */
int capture_tool_start(struct supervisor *sv, struct child *tool,
		       const char *path, const char *address, uint16_t port,
		       const struct outfile *trace, char file[PATH_MAX]);

/* Once the tool has ended: make its file the part of the trace, if it is sound.
 */
int capture_tool_collect(const struct outfile *trace, const struct child *tool,
			 const char *file);

#endif
