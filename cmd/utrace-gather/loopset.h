/*
 * The files of one trace and one alias, which must all come from one run:
 *
 *	NAME/trace_NAME_ALIAS_LOOP.csv
 *	NAME/NAME_ALIAS_LOOP.log
 *
 * The loop in progress ends in ".part". Where an earlier set exists, good loops
 * wait as ".new" until all are in. Otherwise they get their names at once.
 */
#ifndef UTRACE_LOOPSET_H
#define UTRACE_LOOPSET_H

#include "lib/outfile.h"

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
	char marker[PATH_MAX];	 /* there while the earlier set is outdated */
	struct outfile lock;
	bool staging;
	size_t count; /* of good loops; also the number of the next */
};

/*
 * A new run means to replace this set, if there is one. Should it not get that
 * far, --resume must not take the set for its work.
 */
void loopset_outdate(const char *results, const char *name, const char *alias);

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
int loopset_keep(struct loopset *set);
void loopset_drop(const struct loopset *set, bool keep_log);

/* The last good loop was not, after all. */
void loopset_take_back(struct loopset *set);

/* All loops are in: let the first count of them replace the earlier set. */
int loopset_publish(struct loopset *set, size_t count);

#endif
