/*
 * Gathers all loops of one trace: retries failed loops, discards those that a
 * GPU fault puts in doubt, and shows progress.
 */
#ifndef UTRACE_TRACE_H
#define UTRACE_TRACE_H

#include "cmd/utrace-gather/gather/loop.h"
#include "cmd/utrace-gather/trace-list.h"

/* Where the loops of every trace go, and how many are wanted. */
struct plan {
	char results[PATH_MAX]; /* the results folder, as an absolute path */
	const char *alias;
	const char
		*command; /* the launcher as one line, recorded for --resume */
	size_t loops;
	int64_t retries;
	bool resume;
};

struct timing {
	size_t loops;
	double seconds;
};

/* How far the run has come, for the progress line. */
struct position {
	size_t index, count;  /* of the current trace, and of all traces */
	struct timing timing; /* of the good loops of all traces so far */
};

enum trace_state {
	TRACE_NOT_REACHED,
	TRACE_GATHERED,
	TRACE_SKIPPED,
	TRACE_FAILED,
	TRACE_INTERRUPTED,
	TRACE_STATES,
};

struct trace_result {
	enum trace_state state;
	size_t loops; /* good loops only */
	size_t retries;
	bool earlier_set_kept;
	char *error; /* of the last failed loop, or NULL; the caller frees it */
};

/* Gather one trace, and add the time of its loops to the position. */
struct trace_result trace_gather(const struct trace *trace,
				 const struct plan *plan,
				 const struct runner *runner,
				 struct position *position);

/* At the end of the run, fail a trace whose files have been deleted since. */
void trace_check_kept(const struct trace *trace, const struct plan *plan,
		      struct trace_result *result);

#endif
