/*
 * The files and folders that a command line asks for. They are found here, from
 * the applet's option table, because the target must have no say in them.
 */
#ifndef REMOTE_DESTINATIONS_H
#define REMOTE_DESTINATIONS_H

#include <limits.h>

#include "lib/base/array.h"
#include "lib/base/options.h"

enum {
	/* How deep in a folder output a run looks for earlier results. */
	PLACEHOLDER_DEPTH = 2,
};

struct destination {
	char path[PATH_MAX]; /* absolute */
	bool is_folder;
	bool is_special;     /* a device or a pipe */
	const char *pattern; /* what the folder's own entries must match */
	/* The argument that names it, if any, and the name in that argument. */
	const char *const *word, *value;
};

/* An option that restricts the names in a folder output, and its value. */
struct selector {
	const struct option *option;
	const char *value;
};

struct destinations {
	ARRAY(struct destination) all;
	const char *base; /* the folder that relative names are in */
	bool uses_stdout, no_siblings;
	ARRAY(struct selector) selectors;
	const char *const *last_option; /* the last word of the options */
};

/* Returns OPTIONS_PROCEED or a status, as options_parse() does. */
int destinations_find(struct destinations *outputs, const struct usage *usage,
		      const char *const *arguments, const char *base);
void destinations_free(struct destinations *outputs);

/* Fail if one could not be written. */
int destinations_check(const struct destinations *outputs);

/* The output that an argument names, or NULL. */
const struct destination *
destinations_named_by(const struct destinations *outputs,
		      const char *const *word);

/* The part of a path below a folder output, or NULL if it may not be there. */
const char *destination_name_within(const struct destinations *outputs,
				    const struct destination *output,
				    const char *path);

/* The output that a path from the target may be written to, or NULL. */
const struct destination *destinations_match(const struct destinations *outputs,
					     const char *path);

#endif
