/*
 * Runs trace_processor_shell once and measures it. After loading the trace,
 * the shell waits on stdin, which is the moment to read its resting memory.
 */
#ifndef TP_SHELL_H
#define TP_SHELL_H

#include "cmd/tp-bench/measurements.h"

struct shell_request {
	const char *program;
	const char *name; /* what messages call the shell */
	const char *trace;
	bool ftrace_raw;
	bool sort_only;
	bool has_sort_only_flags; /* from shell_has_sort_only_flags() */
	bool poll_rss;
	bool verbose;
	int verbose_fd; /* receives the shell's stdout if verbose is set */
	double timeout;
};

/* Set the request and leave the rest zeroed. */
struct shell_run {
	struct shell_request request;

	struct measurement measured;
	struct rss_history rss;
	struct failure failure;

	/* The remaining fields are private to shell.c. */
	struct child child;
	int stdin_fd;
	/*
	 * Taken before the fork. child.started can be too late, because the
	 * shell may run for a while before we get a processor again.
	 */
	int64_t started;
};

struct shell_version shell_read_version(struct supervisor *sv,
					const char *program);

/*
 * Releases up to v34 refuse the flags for sort-only mode, and those from v49
 * ignore its environment variable. So the variable is always set, and the flags
 * are added for a shell that accepts them.
 */
bool shell_has_sort_only_flags(struct supervisor *sv, const char *program);

/*
 * Start the shell and wait until it has loaded the trace. The run fails if any
 * other child exits meanwhile. The shell also gets the changes in extra_env,
 * which may be NULL, and the descriptor extra_fd, unless that is 0.
 */
int shell_load(struct shell_run *run, struct supervisor *sv,
	       const char *const *extra_env, int extra_fd);

/*
 * Let the shell exit, or end it if the status so far is a failure. Returns the
 * status of the whole run.
 */
int shell_finish(struct shell_run *run, struct supervisor *sv, int status);

/* Wait for any child's exit. Fails as soon as a stop is requested. */
int wait_unless_stopped(struct supervisor *sv, const struct child *child);

#endif
