/*
 * A loop is one replay of a trace, and an alias names a build of the driver. A
 *loop set is the files of all loops of one trace under one alias. They must all
 *come from one run of gather:
 *
 *	NAME/trace_NAME_ALIAS_LOOP.csv
 *	NAME/NAME_ALIAS_LOOP.log
 *
 * The files of the running loop end in ".part". If an earlier set exists, good
 * loops are staged as ".new" and replace it once all are done. Otherwise each
 * good loop gets its final name at once.
 *
 * NAME/.ALIAS.outdated exists while the earlier set awaits its replacement.
 * NAME/.ALIAS.command holds the command line that made the newest loops.
 */
#ifndef UTRACE_LOOPSET_H
#define UTRACE_LOOPSET_H

#include "lib/base/outfile.h"

enum {
	LOOPS_MAX = 100000,
};

enum loop_file {
	LOOP_CSV,
	LOOP_LOG,
};

struct loopset {
	char folder[PATH_MAX];
	char stem[NAME_MAX + 1]; /* NAME_ALIAS_ */
	const char *alias;
	struct outfile lock;
	bool staging; /* an earlier set exists, so good loops end in ".new" */
	size_t count; /* of good loops; also the number of the next */
};

/*
 * Mark a set, if it exists, as about to be replaced. If the run stops before it
 * gets there, --resume and compare then know that the loops are old.
 */
void loopset_outdate(const char *results, const char *name, const char *alias);

/*
 * Fail if the set is outdated, because another driver may have made its loops.
 */
int loopset_check_current(const char *results, const char *name,
			  const char *alias);

/*
 * For --resume: fail if the existing loops were made by another command line.
 */
int loopset_check_command(const char *results, const char *name,
			  const char *alias, const char *command);

/* Whether a loop's file exists under its final name. */
bool loopset_has_file(const char *results, const char *name, const char *alias,
		      enum loop_file file, size_t loop);

/* Whether a path in the results folder belongs to any set of this alias. */
bool loopset_has_name(const char *alias, const char *path);

/* Create and lock the set. Call loopset_close() after a failure too. */
int loopset_open(struct loopset *set, const char *results, const char *name,
		 const char *alias, bool resume);
void loopset_close(struct loopset *set);

struct loop_path {
	char text[PATH_MAX + 2 * NAME_MAX];
};

/* The paths of the running loop, and of its log if it fails. */
struct loop_path loopset_part(const struct loopset *set, enum loop_file file);
struct loop_path loopset_failed_log(const struct loopset *set);

/* End the running loop: keep it as good, or delete its CSV. */
int loopset_keep(struct loopset *set, const char *command);
void loopset_drop(const struct loopset *set, bool keep_log);

/* Turn the last good loop into a failed one, after a late GPU fault. */
void loopset_discard_last(struct loopset *set);

/* Replace the earlier set by the first count staged loops. */
int loopset_publish(struct loopset *set, size_t count);

#endif
