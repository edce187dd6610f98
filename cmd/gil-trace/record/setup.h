/* Setting up the tracing of a Python: finding its C library and probing it. */
#ifndef GIL_SETUP_H
#define GIL_SETUP_H

#include "cmd/gil-trace/record/target.h"

/*
 * Follow a process that is already running, and trace it if it is a Python.
 * `named` says that tracing is to last as long as the process, Python or not.
 */
bool setup_running(struct targets *targets, struct probes *probes, pid_t pid,
		   bool named, struct problem *problem);

/* Follow our own child, which is still held before its exec. */
bool setup_child(struct targets *targets, struct probes *probes, pid_t pid,
		 struct problem *problem);

/* Set up each target that has turned out to be a Python since the last call. */
void setup_new_pythons(struct targets *targets, struct probes *probes);

#endif
