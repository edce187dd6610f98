/*
 * Watches the kernel log for GPU faults while we wait for the supervisor's
 * events.
 */
#ifndef UTRACE_MONITOR_H
#define UTRACE_MONITOR_H

#include "cmd/utrace-gather/gather/faults.h"
#include "cmd/utrace-gather/gather/kmsg.h"
#include "lib/proc/supervisor.h"

struct monitor {
	struct supervisor *sv;
	struct faults *faults;
	struct kmsg kmsg;
	double settle; /* seconds after a loop in which a fault still counts */

	/* The first fault since fault_time was last set to 0. */
	int64_t fault_time; /* when we read it; 0 if there is none */
	char fault_message[256];
};

/*
 * Follow a file, or the kernel's own log if the path is NULL. Set sv, faults
 * and settle first, and call monitor_close() after a failure too.
 */
int monitor_open(struct monitor *monitor, const char *path);
void monitor_close(struct monitor *monitor);

/* Read the new messages. A fault among them is dated no later than latest. */
void monitor_read(struct monitor *monitor, int64_t latest);

/* Call supervisor_next(), and then read the new messages. */
struct event monitor_next_event(struct monitor *monitor, int64_t deadline);

/* Watch the log until the settle time has passed since a loop ended. */
void monitor_settle(struct monitor *monitor, int64_t ended);

#endif
