/*
 * The engine as our own child process. It is held before exec until a backend
 * is ready to sample it.
 */
#ifndef D8_WORKLOAD_H
#define D8_WORKLOAD_H

#include "cmd/d8-perf/record/control.h"
#include "cmd/d8-perf/record/dump-files.h"
#include "lib/proc/supervisor.h"

struct workload {
	struct supervisor *sv;
	const char *const *argv;
	const char *const *env; /* see struct command */
	double timeout;
	bool is_scoped;		/* it gets its ends of the control pipes */
	bool takes_descriptors; /* see struct command */
	struct control control;
	struct dump_files *dumps;
	struct child child;
};

/* Fork the child, and hold it before exec. */
int workload_hold(struct workload *workload);

/* Let the child exec. Call workload_finish() whatever this returns. */
int workload_release(struct workload *workload);

/* End the child if it still runs, and every process that it left behind. */
void workload_finish(struct workload *workload);

/* Kill a held child instead of releasing it. Returns STATUS_FAILURE. */
int workload_cancel(struct workload *workload);

#endif
