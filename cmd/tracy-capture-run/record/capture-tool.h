/* A .tracy, and the tracy-capture that writes it. */
#ifndef TRACY_CAPTURE_TOOL_H
#define TRACY_CAPTURE_TOOL_H

#include "cmd/tracy-capture-run/record/trace-files.h"

/* NULL, or what is wrong with the file. One of an unknown kind passes. */
const char *tracefile_fault(const char *path);

/*
 * Have the tool connect to run->port. It deletes its file at first, so it is
 * never given the name of run->trace's part; the name that it gets is put in
 * file.
 */
int tracefile_start_tool(struct tracy_run *run, struct child *tool,
			 const char *path, const char *address,
			 char file[PATH_MAX]);

/* Once the tool has ended: make its file the part of the trace, if it is sound.
 */
int tracefile_adopt(const struct outfile *trace, const struct child *tool,
		    const char *file);

#endif
