/* Repeats the runs of a trace, alternates the builds, and shows progress. */
#ifndef TP_RUNS_H
#define TP_RUNS_H

#include "cmd/tp-bench/profile-names.h"

/* Set the first four fields and leave the rest zeroed. */
struct runner {
	struct supervisor *sv;
	const struct bench_settings *settings;
	const struct profile_paths *profiles; /* NULL skips the heap runs */
	int verbose_fd; /* receives the shell's stdout under --verbose */

	struct {
		bool is_known, is_accepted;
	} sort_only_flags[BUILDS];
	/* The work done so far, from which the remaining time is estimated. */
	struct {
		double seconds, bytes;
	} done[RUN_KINDS];
};

/* How many runs of this kind a trace gets, with warm-ups and both builds. */
int64_t runs_count(const struct runner *runner, const struct trace_runs *trace,
		   enum run_kind kind);

/* Make those runs for the trace with this index. Stops at the first failure. */
int runs_measure(struct runner *runner, struct measurements *all, size_t index,
		 enum run_kind kind);

#endif
