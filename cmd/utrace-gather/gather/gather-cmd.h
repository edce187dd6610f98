/* Running the loops of each trace. main.c owns this, and fills in its inputs.
 */
#ifndef UTRACE_GATHER_CMD_H
#define UTRACE_GATHER_CMD_H

#include "cmd/utrace-gather/gather/faults.h"
#include "cmd/utrace-gather/gather/kmsg.h"
#include "cmd/utrace-gather/gather/launcher.h"
#include "cmd/utrace-gather/loopset.h"
#include "cmd/utrace-gather/trace-list.h"
#include "lib/proc/supervisor.h"

struct gather_settings {
	const char *list, *traces_dir, *launcher, *name;
	const char *results, *alias, *kmsg, *json;
	struct strvec fault_patterns;
	int64_t loops, retries;
	double timeout, settle;
	bool resume, quiet;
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
	size_t loops; /* the good ones */
	size_t retries;
	bool earlier_set_kept;
	char *error; /* of the last failed loop, or NULL */
};

/* The first fault since it was last cleared. */
struct fault {
	int64_t time; /* when we read it; 0 for none */
	char message[256];
};

struct gather {
	struct gather_settings settings;
	struct launcher launcher;
	char *command; /* the launcher as one line */
	struct trace_list list;

	struct faults faults;
	struct kmsg kmsg;
	struct supervisor sv;
	char results[PATH_MAX];

	struct fault fault;
	size_t loops_timed; /* for the estimate of the time left */
	double seconds_timed;
};

/* trace.c */
void gather_trace(struct gather *g, size_t index, struct trace_result *result);

/* At the end of the run: fail a trace whose files have been deleted since. */
void gather_check_kept(const struct gather *g, size_t index,
		       struct trace_result *result);

/* loop.c */
struct loop {
	int64_t ended;
	bool lost_folder; /* it was deleted, with the loops before this one */
	char error[512];
};

/* Make the set's next loop, up to its ".part" files. Sets g->fault too. */
bool loop_run(struct loop *loop, struct gather *g, const struct trace *trace,
	      const struct loopset *set);

/* Give the kernel time to speak of a loop that ended at this instant. */
void loop_settle(struct gather *g, int64_t ended);

#endif
