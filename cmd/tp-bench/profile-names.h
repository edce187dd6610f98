/*
 * Chooses the paths of the heap profiles and reserves them, so that two
 * tp-bench processes cannot replace each other's. The lock on a profile's .part
 * file is not enough, because it lasts only while that one profile is written.
 */
#ifndef TP_PROFILE_NAMES_H
#define TP_PROFILE_NAMES_H

#include "cmd/tp-bench/measurements.h"

/* A zeroed struct names no profiles, which means that heap runs are skipped. */
struct profile_names {
	struct profile_paths {
		char of_kind[HEAP_RUN_KINDS][PATH_MAX];
	} * traces;    /* one for each trace of the inputs */
	int folder_fd; /* holds the reservations until it is closed */
};

/* This creates the folder too. Release the names even after a failure. */
int profile_names_reserve(struct profile_names *names, const char *result,
			  const char *prefix, const struct inputs *inputs);
/* Whether a name in the result folder may be a profile with this prefix. */
bool profile_names_select(const char *prefix, const char *name);

void profile_names_release(struct profile_names *names);

#endif
