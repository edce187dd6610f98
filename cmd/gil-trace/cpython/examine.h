/*
 * Decides whether a process is a CPython that can be traced, and says why not.
 */
#ifndef GIL_EXAMINE_H
#define GIL_EXAMINE_H

#include "cmd/gil-trace/cpython/image.h"
#include "lib/proc/need.h"

/* Read the process's image. Returns true if it can be traced. */
bool examine_process(pid_t pid, struct image *image, struct problem *problem);

/* These describe a problem and return false, like problem_set(). */
bool explain_unsupported(pid_t pid, const struct python *python,
			 struct problem *problem);
bool explain_missing_libc(pid_t pid, struct problem *problem);

/* After examine_process() has failed: whether it read a program, but no Python.
 */
bool examine_found_other_program(const struct image *image);

#endif
