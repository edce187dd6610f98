/* The recordings of several runs in one folder, as --runs makes them. */
#ifndef PROFILE_RUNS_H
#define PROFILE_RUNS_H

#include <dirent.h>

#include "lib/base/strvec.h"

/* --runs names its recordings STEM.run1.EXTENSION, STEM.run2.EXTENSION... */
#define RUN_INFIX ".run"

/* An empty STEM.runN.incomplete marks a run that failed or was interrupted. */
#define INCOMPLETE_EXTENSION ".incomplete"

enum {
	RUNS_MAX = 1000,
};

/*
 * Add the paths of the folder's latest recording and of the others of the same
 * --runs, or none if the filter accepts no file. If the latest was recorded
 * alone, take_all decides between it and all that were recorded alone.
 */
int runs_find(struct strvec *paths, const char *folder,
	      int (*filter)(const struct dirent *), bool take_all);

/* The N of a recording that --runs made, or 0. */
uint64_t runs_number(const char *path);

/* Cut ".runN" from a path without extensions. Returns whether it had one. */
bool runs_cut_number(char *stem);

/* Write the marker that makes runs_find() leave a recording out. */
int runs_mark_incomplete(const char *path);

#endif
