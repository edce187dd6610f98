/*
 * The instrumented programs on this machine, as /proc shows them. A client that
 * finds its port taken drops its events and tells nobody, so the only way to
 * learn of it is to look at the workload's processes while they run.
 */
#ifndef TRACY_PROGRAMS_H
#define TRACY_PROGRAMS_H

#include "lib/base/hash.h"
#include "lib/proc/process.h"

/* A descendant of ours that has a Tracy client. */
struct program {
	pid_t pid;
	pid_t inner_pid; /* in its own pid namespace, as its client reports it
			  */
	char name[16];
};

/* A zeroed one is empty. */
struct programs {
	ARRAY(struct program) found;
	struct pids recorded; /* inner pids; tracy-capture tells us none */

	/* The rest is the scan's. */
	struct hash states;	 /* by pid, as of the last scan */
	struct hash executables; /* by inode: whether it has a client */
};

/* Call it ten times a second. The tool and its descendants are passed over. */
void programs_scan(struct programs *programs, pid_t tool);

void programs_note_recorded(struct programs *programs, pid_t inner_pid);

/* Name the programs that were found and not recorded. */
void programs_warn(const struct programs *programs);

void programs_free(struct programs *programs);

/* Whether the process has the thread that talks to a Tracy server. */
bool program_runs_client(pid_t pid);

/* Whether this very process, and not a forwarder, listens on the TCP port. */
bool program_listens(pid_t pid, uint16_t port);

/* True from when the process begins to exit, before its sockets close. */
bool program_has_ended(pid_t pid);

#endif
