/* The parts of /proc/PID that --pid reads: mappings, descriptors and links. */
#ifndef D8_PROCFS_H
#define D8_PROCFS_H

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

#include "lib/proc/process.h"

struct proc_path {
	char text[64];
};

struct proc_path proc_path(pid_t pid, const char *name);

/* Read the link /proc/PID/NAME. On failure the text is "" and errno is set. */
bool proc_read_link(pid_t pid, const char *name, char text[PATH_MAX]);

/* Whether /proc/PID/NAME and our own file of that name are one file. */
bool proc_is_shared(pid_t pid, const char *name);

/* Whether a path may mean another file to the process than it does to us. */
bool proc_has_own_root(pid_t pid);

struct status_value {
	char text[128];
};

/* The rest of a line of /proc/PID/status, after a key such as "\nTgid:"; or "".
 */
struct status_value proc_read_status(pid_t pid, const char *key);

/* A line of /proc/PID/maps. The path is "" for anonymous memory. */
struct mapping {
	uint64_t start, end, offset;
	bool is_writable, is_executable;
	const char *path; /* in line */
	char line[PATH_MAX + 128];
};

/* The stream may be NULL, for a process that has ended. */
bool proc_next_mapping(FILE *maps, struct mapping *mapping);

/* An entry of /proc/PID/fd. */
struct descriptor {
	const char *number; /* until the next entry is read */
	char link[PATH_MAX];
};

/* The folder may be NULL, for a process that has ended. */
bool proc_next_descriptor(DIR *folder, struct descriptor *descriptor);

#endif
