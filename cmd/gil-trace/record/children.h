/* Finds the descendants that a process already has when tracing starts. */
#ifndef GIL_CHILDREN_H
#define GIL_CHILDREN_H

#include "cmd/gil-trace/record/target.h"

/* Whether any descendant of a process is a Python. */
bool children_include_python(pid_t pid);

/*
 * Follow every descendant of the targets, and trace the Pythons among them. A
 * Python that cannot be traced is counted; it is a failure only if none can be.
 */
bool children_attach(struct targets *targets, struct probes *probes,
		     struct problem *problem);

#endif
