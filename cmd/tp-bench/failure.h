/* Why a run failed. It is printed at once, and kept for JSON and Markdown. */
#ifndef TP_FAILURE_H
#define TP_FAILURE_H

#include <limits.h>

#include "lib/supervisor.h"

/* How a shell ended that failed by itself, as opposed to one that we ended. */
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
};

/* Print the reason and keep it. Returns STATUS_FAILURE. */
int failure_set(struct failure *failure, const char *format, ...) PRINTF(2, 3);

/* The same with "NAME ENDING WHEN" as the reason, and the child's output. */
int failure_set_child(struct failure *failure, struct child *child,
		      const char *when);

struct memory_sentence {
	char text[192];
};

/* How much memory the shell had if a signal ended it, and otherwise "". */
struct memory_sentence failure_describe_memory(const struct failure *failure);

#endif
