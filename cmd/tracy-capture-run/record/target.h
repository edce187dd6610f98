/*
 * The program that is being recorded: where its Tracy client listens and,
 * unless we attach, the command that a backend starts.
 */
#ifndef TRACY_TARGET_H
#define TRACY_TARGET_H

#include "cmd/tracy-capture-run/record/programs.h"
#include "lib/proc/supervisor.h"

struct target {
	const char *address;
	uint16_t port;
	const struct command *command; /* NULL with --attach */
	struct child workload;	  /* its pid is 0 until the command starts */
	struct programs programs; /* the instrumented processes that it runs */
};

/* Show the command line and start the command. */
int target_start(struct target *target, struct supervisor *sv);

/* Report that no client was reached, with the likely cause. */
int target_fail_unconnected(const struct target *target);

/* Report that the client listens on loopback and not at --address. */
int target_fail_address(const struct target *target);

#endif
