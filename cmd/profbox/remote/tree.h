/* Listing and removing all that is below a folder. Links are not followed. */
#ifndef REMOTE_TREE_H
#define REMOTE_TREE_H

#include "lib/base/strvec.h"

enum {
	/* A staging folder repeats the whole path of the user's folder. */
	TREE_DEPTH_MAX = 256,
};

/*
 * Add the paths down to a depth, each folder after its contents. False if a
 * folder could not be read, or if its contents lie below that depth.
 */
bool tree_list(struct strvec *paths, const char *folder, unsigned depth);

/* Remove a folder and its contents. False if it is still there. */
bool tree_remove(const char *folder);

#endif
