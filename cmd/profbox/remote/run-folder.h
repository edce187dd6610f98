/*
 * The private folder on the target that holds one run until the user has it:
 *
 *	RUN/files/		the staging folder
 *	RUN/stdout, RUN/stderr	what was printed after the connection was lost
 *
 * The agent that works on a run holds a lock on its folder.
 */
#ifndef REMOTE_RUN_FOLDER_H
#define REMOTE_RUN_FOLDER_H

#include <limits.h>
#include <sys/stat.h>

#include "lib/base/base.h"

struct run_folder {
	char path[PATH_MAX], root[PATH_MAX];
	int fd;
};

/* Create or find a run, beside the given file or in a temporary folder. */
bool run_folder_open(struct run_folder *run, const char *name, bool is_new,
		     const char *beside);

/* False while another agent has the run. */
bool run_folder_lock(const struct run_folder *run);

/* Create a folder or a placeholder for a path of the user's machine. */
void run_folder_add(const struct run_folder *run, const char *path,
		    bool is_folder);

/* Whether a file is a placeholder that the applet has left alone. */
bool is_placeholder(const struct stat *st);

#endif
