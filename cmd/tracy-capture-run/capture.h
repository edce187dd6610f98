/* The backend that drives Tracy's own tracy-capture. */
#ifndef TRACY_CAPTURE_H
#define TRACY_CAPTURE_H

#include "cmd/tracy-capture-run/run.h"

/* The tool that the user named, if not NULL, or the first that we find. */
int capture_find_tool(char path[PATH_MAX], const char *named);

void capture_record(struct tracy_run *run, const char *tool);

#endif
