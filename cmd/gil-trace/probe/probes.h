/*
 * Perf events on the calls that move a GIL. They are inherited by threads and
 * children, belong to our descriptors, and so vanish with us however we end.
 */
#ifndef GIL_PROBES_H
#define GIL_PROBES_H

#include "cmd/gil-trace/probe/rings.h"
#include "cmd/gil-trace/probe/tracefs.h"

#if defined __x86_64__
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

/* From the best to the last resort. */
enum method {
	METHOD_UPROBE,
	METHOD_BREAKPOINT,
	METHOD_SAMPLE,
	METHODS,
};

extern const char *const method_names[METHODS];

/* The events of one process, shared by the children that inherit them. */
struct events {
	int *fds;
	size_t count, users;
	uint64_t device, inode; /* of the site */
	int64_t since;
};

struct probes {
	enum method method; /* not METHOD_SAMPLE */
	struct rings rings;
	struct tracefs tracefs;
	struct definition *definitions;
	struct events tasks; /* those that tell of forks, execs and exits */
	struct pin *pins;
	bool needs_pins, lacks_remove_on_exec;
};

/* These give false or NULL, and errno. Close after a failed open too. */
bool probes_open(struct probes *probes, enum method method);
void probes_close(struct probes *probes);

/* Hear of all that a process and its descendants fork, execute and map. */
bool probes_follow(struct probes *probes, pid_t pid);

/* Uprobes last through exec. Breakpoints, being at addresses, do not. */
struct events *probes_attach(struct probes *probes, pid_t pid,
			     const struct site *site);
void events_release(struct events *events);

/* Pass on every RECORD_FORK and RECORD_EXIT. */
void probes_note_task(struct probes *probes, pid_t tid, bool started);

/* trial.c. Nanoseconds that one event costs here, tried on ourselves; or 0. */
int64_t probes_measure_cost(struct probes *probes);

/* Whether the kernel gives us a breakpoint on ourselves. */
bool probes_can_break(void);

#endif
