/* What is in a folder of results: NAME/trace_NAME_ALIAS_LOOP.csv */
#ifndef UTRACE_RESULT_DIR_H
#define UTRACE_RESULT_DIR_H

#include <limits.h>

#include "lib/base/hash.h"

/* The texts are in the shelf's names, so the same ones are at one address. */
struct shelved {
	const char *workload, *alias;
	uint32_t loop;
};

struct shelf {
	const char *folder;
	struct names names;
	ARRAY(struct shelved) files; /* in order */
	ARRAY(const char *)
	workloads;	   /* each folder, even with no CSV; in order */
	size_t unreadable; /* folders */
};

/* Close it either way. */
int shelf_open(struct shelf *shelf, const char *name);
void shelf_close(struct shelf *shelf);

int shelf_path(const struct shelf *shelf, const struct shelved *file,
	       char path[PATH_MAX]);

/* Some of the files, which follow each other. */
struct loops {
	const struct shelved *first;
	size_t count;
};

struct loops shelf_find(const struct shelf *shelf, const char *workload,
			const char *alias);

/*
 * Each says what there is, if what was asked for is not. An alias is also
 * refused if an unfinished gather has outdated its loops.
 */
int shelf_check_alias(const struct shelf *shelf, const char *workload,
		      const char *alias);
int shelf_check_workload(const struct shelf *shelf, const char *workload);

/* "PROBLEM; there are: A, B, C". It frees the names, and returns
 * STATUS_FAILURE. */
int fail_with_choices(struct names *choices, const char *format, ...)
	PRINTF(2, 3);

#endif
