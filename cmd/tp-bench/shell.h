/*
 * One run of trace_processor_shell. After loading the trace it waits on stdin,
 * which is the moment to look at its memory.
 */
#ifndef TP_SHELL_H
#define TP_SHELL_H

#include "cmd/tp-bench/measurements.h"

struct shell {
	/* The caller's to set. */
	struct build *build;
	struct trial *trial;
	bool sort_only;
	const char *const *env; /* more changes to the environment */
	int pass;		/* a descriptor for it, or 0 */

	struct child child;
	int input;
	int64_t started; /* the child's own is when we next got a processor */
	struct measurement measured;
	struct curve curve;
	struct failure failure;
};

void shell_ask_version(struct bench *bench, struct build *build);

/* Start it and wait for the line. The exit of any other child is a failure. */
int shell_load(struct shell *shell, struct bench *bench);

/* Let it exit; or, after a failure so far, make it. Returns the run's status.
 */
int shell_finish(struct shell *shell, struct bench *bench, int status);

#endif
