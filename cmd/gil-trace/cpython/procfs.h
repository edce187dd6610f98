/* Reads the threads, flags and command line of a traced process from /proc. */
#ifndef GIL_PROCFS_H
#define GIL_PROCFS_H

#include "lib/proc/process.h"

/* Add the threads that are not in the set yet. */
void process_list_threads(pid_t pid, struct pids *tids);

/* Whether a process has not called exec since its fork. False if it is gone. */
bool process_is_fork(pid_t pid);

/* Copy the start of the command line, with spaces between the arguments. */
bool process_describe(pid_t pid, char *text, size_t size);

#endif
