/*
 * The process that --pid names, and the checks that come before it is sent
 * SIGUSR1. That signal opens a node's inspector, and kills most other programs.
 */
#ifndef D8_TARGET_H
#define D8_TARGET_H

#include <limits.h>

#include "lib/proc/supervisor.h"

struct target {
	struct supervisor *sv;
	pid_t pid;
	struct child process;	/* running until its EVENT_EXIT is taken */
	char program[PATH_MAX]; /* the path of its executable, as it sees it */
	int64_t start_date;	/* in seconds since 1970 */
	char title[256];	/* the start of its command line */
};

/* Follow the process. One that has only just started is first given a moment.
 */
int target_open(struct target *target, struct supervisor *sv, pid_t pid);
void target_close(struct target *target);

/* Fail unless the target is a node with an inspector that we could use. */
int target_check_node(const struct target *target);

/* The port in the target's --inspect options, which may be 0; or else 9229. */
uint16_t target_inspector_port(const struct target *target);

/* The same, from options with a blank or a newline between them. */
uint16_t target_port_in_options(const char *options);

/* Send SIGUSR1, unless it could do anything but open this one inspector. */
int target_signal(const struct target *target, bool check_listener);

#endif
