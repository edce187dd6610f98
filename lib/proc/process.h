/* Reading /proc, and sets of pids. Nothing here waits or signals. */
#ifndef PROCESS_H
#define PROCESS_H

#include <sys/types.h>

#include "lib/base/base.h"

enum {
	PID_LIMIT = 1 << 22, /* no kernel hands out this many */
};

/* A zeroed set is empty. */
struct pids {
	pid_t *list;
	size_t count, room;
};

bool pids_add(struct pids *pids, pid_t pid);
bool pids_contain(const struct pids *pids, pid_t pid);
void pids_remove(struct pids *pids, pid_t pid);
void pids_free(struct pids *pids);

/* Parse the name of an entry of /proc. Returns 0 if it is not a pid. */
pid_t pid_parse(const char *text);

/* Add every process. False without a /proc of our own pid namespace. */
bool process_list(struct pids *pids);

/*
 * Add our children. Until we reap them their pids cannot be reused, so they
 * are safe to signal. This works without /proc.
 */
void process_list_children(struct pids *pids);
bool process_is_child(pid_t pid);

/* The start time in ticks; 0 if /proc hides it; -1 if the process has ended. */
int64_t process_start_time(pid_t pid);

/* Returns 0 if the process is hidden or gone. */
pid_t process_parent(pid_t pid);

/* A field of /proc/PID/stat, from 4 on. 0 if it is hidden or gone. */
unsigned long process_field(pid_t pid, int number);

/* Read the start of /proc/PID/NAME as a string, and return its length. */
size_t process_read(pid_t pid, const char *name, char *text, size_t size);

/* A number in /proc/sys, such as "kernel/perf_event_paranoid". */
int64_t sysctl_read(const char *name, int64_t otherwise);

#endif
