/* The backend that drives Tracy's own tracy-capture. */
#ifndef TRACY_CAPTURE_H
#define TRACY_CAPTURE_H

#include "cmd/tracy-capture-run/record/trace-files.h"

enum capture_outcome {
	CAPTURE_IS_OVER,    /* with a trace, or having said why not */
	CAPTURE_HANDS_OVER, /* the client is of another release, and still waits
			     */
};

enum capture_outcome capture_record(struct tracy_run *run, const char *tool);

#endif
