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

/* The CPU time of all its threads so far, or 0 if it is gone. */
double process_cpu_seconds(pid_t pid);

/* Whether thread_is_asleep() works on this process. It needs ptrace rights. */
bool process_shows_sleeps(pid_t pid);

/* If a thread sleeps, *argument is the first of its system call, if any. */
bool thread_is_asleep(pid_t pid, pid_t tid, uint64_t *argument);

/* How often a thread has been given a processor, or 0 if that is unknown. */
uint64_t thread_time_slices(pid_t pid, pid_t tid);

#endif
