/* One loop: run the launcher once, and check that Mesa wrote a usable CSV. */
#ifndef UTRACE_LOOP_H
#define UTRACE_LOOP_H

#include "cmd/utrace-gather/gather/launcher.h"
#include "cmd/utrace-gather/gather/monitor.h"
#include "cmd/utrace-gather/loopset.h"

/* What every loop is run with. */
struct runner {
	struct supervisor *sv;
	struct monitor *monitor;
	const struct launcher *launcher;
	double timeout; /* in seconds; 0 for none */
};

struct loop {
	int64_t ended;
	bool lost_folder; /* the folder was deleted, with the earlier loops */
	char error[512];
};

/*
 * Run the set's next loop into its ".part" files. trace_path may be NULL.
 * Returns false after a stop request, after a GPU fault, which the monitor
 * then holds, or with the reason in loop->error.
 */
bool loop_run(struct loop *loop, const struct runner *runner,
	      const char *trace_path, const struct loopset *set);

#endif
