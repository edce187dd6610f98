/*
 * The files of one trace and one alias, which must all come from one run:
 *
 *	NAME/trace_NAME_ALIAS_LOOP.csv
 *	NAME/NAME_ALIAS_LOOP.log
 *
 * The loop in progress ends in ".part". Where an earlier set exists, good loops
 * wait as ".new" until all are in. Otherwise they get their names at once.
 *
 * NAME/.ALIAS.outdated exists while the earlier set awaits its replacement, and
 * NAME/.ALIAS.command has the command line that made the newest loops.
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
	bool staging;
	size_t count; /* of good loops; also the number of the next */
};

/*
 * A new run means to replace this set, if there is one. Should it not get that
 * far, neither --resume nor compare may take the set for its work.
 */
void loopset_outdate(const char *results, const char *name, const char *alias);

/* Fail if the set is outdated, since its loops may be of another driver. */
int loopset_check_current(const char *results, const char *name,
			  const char *alias);

/* For --resume: fail if another command line made the loops that are there. */
int loopset_check_command(const char *results, const char *name,
			  const char *alias, const char *command);

/* Whether a loop's file is there under its final name. */
bool loopset_has_file(const char *results, const char *name, const char *alias,
		      enum loop_file file, size_t loop);

/* Close it after a failure too. */
int loopset_open(struct loopset *set, const char *results, const char *name,
		 const char *alias, bool resume);
void loopset_close(struct loopset *set);

struct loop_path {
	char text[PATH_MAX + 2 * NAME_MAX];
};

/* Where the loop in progress writes, and where a failed one's log is kept. */
struct loop_path loopset_part(const struct loopset *set, enum loop_file file);
struct loop_path loopset_failed_log(const struct loopset *set);

/* End the loop in progress. A failed one keeps its log. */
int loopset_keep(struct loopset *set, const char *command);
void loopset_drop(const struct loopset *set, bool keep_log);

/* The last good loop was not, after all. */
void loopset_take_back(struct loopset *set);

/* All loops are in: let the first count of them replace the earlier set. */
int loopset_publish(struct loopset *set, size_t count);

#endif
