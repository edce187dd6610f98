/* The profbox executable that suits a target, and its identity by content. */
#ifndef REMOTE_BINARY_H
#define REMOTE_BINARY_H

#include <limits.h>

#include "lib/base/base.h"

/* The owner frees the bytes. */
struct binary {
	char path[PATH_MAX];
	char *bytes;
	size_t size;
	char hash[17]; /* the copy on the target must compute the same */
};

/* Read the file at the binary's path. */
int binary_read(struct binary *binary);

/*
 * Find and read the binary for an architecture, as uname, Android or a
 * container engine names it. NULL is our own.
 */
int binary_find(struct binary *binary, const char *machine);

#endif
