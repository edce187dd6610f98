/* Why a run failed. It is printed at once, and kept for JSON and Markdown. */
#ifndef TP_FAILURE_H
#define TP_FAILURE_H

#include <limits.h>

#include "lib/proc/supervisor.h"

/* How the shell ended. It is known only when the shell caused the failure. */
struct shell_exit {
	bool is_known;
	bool timed_out;
	int wait_status;
	int64_t last_rss_bytes; /* 0 if the shell's memory was never polled */
	int64_t peak_rss_bytes;
};

struct failure {
	char reason[PATH_MAX + 256]; /* empty if nothing failed */
	char last_output[256];	     /* of the program that failed, or empty */
	struct shell_exit shell;
	bool is_permanent; /* every run of this trace would fail too */
};

/* Print the reason and keep it. Returns STATUS_FAILURE. */
int failure_set(struct failure *failure, const char *format, ...) PRINTF(2, 3);

/*
 * Like failure_set(), with a reason such as "traced exited with status 1 WHEN".
 * The end of the child's output is printed too.
 */
int failure_set_child(struct failure *failure, struct child *child,
		      const char *when);

struct memory_sentence {
	char text[192];
};

/* How much memory the shell had if a signal ended it, and otherwise "". */
struct memory_sentence failure_describe_memory(const struct failure *failure);

#endif
