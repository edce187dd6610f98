/*
 * A run that "profbox --on" started writes its results into a staging folder,
 * from which they are sent to the user's machine. That machine's /home/me/out
 * is ROOT/home/me/out here, so leaving out ROOT gives the path to print.
 */
#ifndef STAGING_H
#define STAGING_H

#include <limits.h>

#include "lib/base/base.h"

/* The current folder is that on the user's machine. Both must stay valid. */
void staging_set(const char *root, const char *current_folder);
bool staging_is_active(void);

/*
 * The path of a result that goes into the user's current folder by default.
 * The name must match the default_output of the applet's usage.
 */
const char *staging_default(char path[PATH_MAX], const char *name);

/* Change every path in a text to the one that the user knows. */
void staging_remove_roots(char *text);

#endif
