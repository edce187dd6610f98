/*
 * Perf events on the libc calls that take, drop and wait for a GIL. Threads and
 * children inherit them. They belong to our descriptors, so the kernel removes
 * them however we exit.
 */
#ifndef GIL_PROBES_H
#define GIL_PROBES_H

#include "cmd/gil-trace/probe/method.h"
#include "cmd/gil-trace/probe/rings.h"
#include "cmd/gil-trace/probe/tracefs.h"

/* The perf events of one process, shared by the children that inherit them. */
struct probe_set {
	ARRAY(int) fds;
	size_t users;
	uint64_t device, inode; /* of the file that is probed */
	int64_t since;		/* when the last thread got its events */
};

struct probes {
	enum method method; /* not METHOD_SAMPLE */
	struct rings rings;
	struct tracefs tracefs;
	struct definition *definitions;
	struct probe_set tasks;	 /* these report forks, execs and exits */
	struct probe_set *trial; /* on ourselves; see calibrate.h */
	struct pin *pins;
	bool needs_pins, lacks_remove_on_exec;
};

/* Call probes_close() even if this fails. */
bool probes_open(struct probes *probes, enum method method,
		 struct problem *problem);
void probes_close(struct probes *probes);

/*
 * Record the forks, execs, mappings and exits of a process and its descendants,
 * and for the futex method their context switches too.
 */
bool probes_follow(struct probes *probes, pid_t pid, struct problem *problem);

/*
 * Probe the two calls in every thread of a process, or return NULL. Uprobes
 * survive an exec; breakpoints are set on addresses, and do not.
 */
struct probe_set *probes_attach(struct probes *probes, pid_t pid,
				const struct site *site,
				struct problem *problem);

/* Add and remove a user of a set, which may be NULL. The last one closes it. */
struct probe_set *probe_set_share(struct probe_set *set);
void probe_set_release(struct probe_set *set);

/* Call this for every RECORD_FORK and RECORD_EXIT. */
void probes_note_task(struct probes *probes, pid_t tid, bool started);

/* Whether the kernel lets us set a hardware breakpoint on ourselves. */
bool probes_check_breakpoints(struct problem *problem);

/* Whether the kernel lets us sample our own context switches. */
bool probes_check_futex(struct problem *problem);

#endif
