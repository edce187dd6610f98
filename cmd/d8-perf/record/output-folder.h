/* The folder that a new recording and its report go into. */
#ifndef D8_OUTPUT_FOLDER_H
#define D8_OUTPUT_FOLDER_H

#include <limits.h>

#define OUTPUT_FOLDER_PREFIX "perf_profile_d8_"

/*
 * Create the chosen folder, or a new one in the current folder if that is NULL.
 * Gives its real path, and the stem FOLDER/d8_STAMP for the files in it.
 */
int output_folder_make(char folder[PATH_MAX], char stem[PATH_MAX],
		       const char *chosen);

#endif
