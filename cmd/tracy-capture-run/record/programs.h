/*
 * Find the instrumented processes of a workload, through /proc. A client that
 * finds its port taken drops its events silently, so the only way to warn of it
 * is to look at the workload's processes while they run.
 */
#ifndef TRACY_PROGRAMS_H
#define TRACY_PROGRAMS_H

#include "lib/base/hash.h"
#include "lib/proc/process.h"

/* A descendant of ours that has a Tracy client. */
struct program {
	pid_t pid;
	/* The pid in its own pid namespace, which its client reports. */
	pid_t inner_pid;
	char name[16];
};

/* A zeroed struct programs is empty. */
struct programs {
	ARRAY(struct program) found;
	/* Inner pids; empty with tracy-capture, which reports none. */
	struct pids recorded;

	/* The rest is private. */
	struct hash states;	 /* by pid, as of the last scan */
	struct hash executables; /* by inode: whether it has a client */
};

/*
 * Call this ten times a second. The first call reads every process on the
 * machine, which takes milliseconds, so do not make it as the workload starts.
 * The tool and its descendants are skipped.
 */
void programs_scan(struct programs *programs, pid_t tool);

void programs_note_recorded(struct programs *programs, pid_t inner_pid);

/* Warn about the programs that were found but not recorded. */
void programs_warn(const struct programs *programs);

void programs_free(struct programs *programs);

/* Whether the process has the thread that talks to a Tracy server. */
bool program_runs_client(pid_t pid);

/* Whether this very process, and not a forwarder, listens on the TCP port. */
bool program_listens(pid_t pid, uint16_t port);

/* True from when the process begins to exit, before its sockets close. */
bool program_has_ended(pid_t pid);

#endif
