/* What /proc says of a process that is traced. */
#ifndef GIL_PROCFS_H
#define GIL_PROCFS_H

#include "lib/proc/process.h"

/* Add the threads that are not in the set yet. */
void process_list_threads(pid_t pid, struct pids *tids);

/* Whether it has yet to call exec. False if it is hidden or gone. */
bool process_is_fork(pid_t pid);

/* The start of its command line, with spaces. */
bool process_describe(pid_t pid, char *text, size_t size);

#endif
