/* The files that a path given to --report or --baseline stands for. */
#ifndef D8_RECORDINGS_H
#define D8_RECORDINGS_H

#include <limits.h>

#include "lib/profile/runs.h"

/* The extension of a recording by the engine backend. */
#define TICKS_EXTENSION ".ticks"

/*
 * List the real paths of the runs to read. For a folder, these are its latest
 * recording and the others of the same --runs. If the latest was recorded
 * alone, take_all decides between it and all that were recorded alone.
 */
int recordings_find(struct strvec *paths, const char *path, bool take_all);

/* The path less its extensions, which the files beside a recording share. */
void recording_stem(char stem[PATH_MAX], const char *path);

/* The stem less its ".runN", which the reports of several runs are named by. */
void recording_series(char series[PATH_MAX], const char *path);

#endif
