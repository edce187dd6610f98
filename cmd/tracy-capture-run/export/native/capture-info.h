/* The first section of a .tracy file: its version, the program and the host. */
#ifndef TRACY_NATIVE_CAPTURE_INFO_H
#define TRACY_NATIVE_CAPTURE_INFO_H

#include "cmd/tracy-capture-run/export/native/frames.h"

void native_capture_info_write(struct output *out, const struct trace *t,
			       const struct frames *frames);

#endif
