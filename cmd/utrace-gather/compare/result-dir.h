/* Lists the files NAME/trace_NAME_ALIAS_LOOP.csv of a results folder. */
#ifndef UTRACE_RESULT_DIR_H
#define UTRACE_RESULT_DIR_H

#include <limits.h>

#include "lib/base/hash.h"

/* The strings are interned, so equal names have equal pointers. */
struct csv_file {
	const char *workload, *alias;
	uint32_t loop;
};

struct result_dir {
	const char *folder;
	struct names names;
	ARRAY(struct csv_file) files; /* sorted by workload, alias and loop */
	/* Every subfolder, even one with no CSV, sorted. */
	ARRAY(const char *) workloads;
	size_t unreadable; /* the number of subfolders that we may not read */
};

/* Call result_dir_close() after a failure too. */
int result_dir_open(struct result_dir *dir, const char *name);
void result_dir_close(struct result_dir *dir);

int result_dir_path(const struct result_dir *dir, const struct csv_file *file,
		    char path[PATH_MAX]);

/* A range of the sorted files. */
struct loops {
	const struct csv_file *first;
	size_t count;
};

/* The files of a workload and an alias. A NULL for either matches any. */
struct loops result_dir_find(const struct result_dir *dir, const char *workload,
			     const char *alias);

/*
 * These fail if the name does not exist, and list the names that do. An alias
 * is also refused if an unfinished gather has outdated its loops.
 */
int result_dir_check_alias(const struct result_dir *dir, const char *workload,
			   const char *alias);
int result_dir_check_workload(const struct result_dir *dir,
			      const char *workload);

/*
 * Print "PROBLEM; there are: A, B, C", free the names, and return
 * STATUS_FAILURE.
 */
int fail_with_choices(struct names *choices, const char *format, ...)
	PRINTF(2, 3);

#endif
