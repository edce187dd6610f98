/* The backend that drives Tracy's own tracy-capture. */
#ifndef TRACY_CAPTURE_H
#define TRACY_CAPTURE_H

#include "cmd/tracy-capture-run/run.h"

void capture_record(struct tracy_run *run, const char *tool);

#endif
