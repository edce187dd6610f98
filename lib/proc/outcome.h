/*
 * The exit status of a run. An applet returns an exit status, or minus the
 * number of a signal that we are to die of: a shell loop goes on after a mere
 * exit 130.
 */
#ifndef OUTCOME_H
#define OUTCOME_H

#include "lib/base/workload-summary.h"
#include "lib/proc/supervisor.h"

/* The outcome of wrapping a workload. Its pid is 0 if it never started. */
int outcome_of_workload(const struct supervisor *sv,
			const struct child *workload, bool captured);

/* The same for an applet that has --ignore-failure, with that option's value.
 */
int outcome_of_run(const struct supervisor *sv, const struct child *workload,
		   bool captured, bool ignore_failure);

/* Mention --ignore-failure, if the workload failed only by its exit status. */
void outcome_suggest_ignoring(const struct supervisor *sv,
			      const struct child *workload);

/* The outcome of a batch of runs. */
int outcome_of_batch(const struct supervisor *sv, bool failed);

/* End what a workload left running, and say so. */
void outcome_tidy_up(struct supervisor *sv, const struct child *workload);

struct workload_summary outcome_summarize(const char *const *argv,
					  const struct child *workload);

/* Flush stdout, then die or return the status for main() to return. */
int outcome_exit(int outcome);

#endif
