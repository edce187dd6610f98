#include "cmd/utrace-gather/gather/monitor.h"

#include <stdio.h>

/* Seconds between reads of a log that has no descriptor to wait on. */
#define POLL_INTERVAL 0.1

int monitor_open(struct monitor *monitor, const char *path)
{
	return kmsg_open(&monitor->kmsg, path) ||
	       (monitor->kmsg.wake_fd >= 0 &&
		supervisor_watch(monitor->sv, monitor->kmsg.wake_fd));
}

void monitor_close(struct monitor *monitor)
{
	kmsg_close(&monitor->kmsg);
}

void monitor_read(struct monitor *monitor, int64_t latest)
{
	for (const char *message; (message = kmsg_next(&monitor->kmsg));) {
		if (monitor->fault_time ||
		    !faults_match(monitor->faults, message))
			continue;
		monitor->fault_time = earlier_of(clock_now(), latest);
		snprintf(monitor->fault_message, sizeof monitor->fault_message,
			 "%s", message);
	}
}

struct event monitor_next_event(struct monitor *monitor, int64_t deadline)
{
	bool polls =
		monitor->kmsg.source != KMSG_NONE && monitor->kmsg.wake_fd < 0;
	struct event ev = supervisor_next(
		monitor->sv,
		polls ? earlier_of(deadline, deadline_in(POLL_INTERVAL))
		      : deadline);

	if (polls && ev.kind == EVENT_DEADLINE &&
	    kmsg_stop_polling(&monitor->kmsg))
		supervisor_watch(monitor->sv, monitor->kmsg.wake_fd);
	monitor_read(monitor, deadline);
	return ev;
}

void monitor_settle(struct monitor *monitor, int64_t ended)
{
	const int64_t deadline =
		ended + (int64_t)(monitor->settle * NS_PER_SECOND);

	/*
	 * Wait the whole time even after a fault: one hang logs several
	 * messages, which must not be blamed on the next loop.
	 */
	while (monitor->kmsg.source != KMSG_NONE && !monitor->sv->stop_signal &&
	       clock_now() < deadline)
		monitor_next_event(monitor, deadline);
	/*
	 * We may have been preempted past the deadline, with messages unread.
	 */
	monitor_read(monitor, deadline);
}
