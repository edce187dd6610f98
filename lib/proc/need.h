/*
 * Checks of what an applet needs from the machine, each with a remedy. The same
 * checks serve profbox --doctor and the applets' own errors. They change
 * nothing.
 */
#ifndef NEED_H
#define NEED_H

#include "lib/proc/supervisor.h"

struct problem {
	char text[512];
	const char *remedy;
};

/* An applet has a table of these, with the rows of each backend together. */
struct need {
	const char *backend; /* NULL for an applet without backends */
	const char *name;    /* NULL ends the table */
	bool (*is_met)(struct supervisor *sv, struct problem *problem);
	bool optional; /* without it the applet works, but does less */
};

/* Describe a problem. Returns false, for the failed check to return. */
bool problem_set(struct problem *problem, const char *remedy,
		 const char *format, ...) PRINTF(3, 4);

int problem_fail(const struct problem *problem);
void problem_warn(const struct problem *problem);

/*
 * Run a tool briefly. It has to exit with at most this status; if not, the
 * problem is its last line.
 */
bool need_tool_to_run(struct supervisor *sv, const char *const *argv,
		      int worst_status, struct problem *problem);

/* The remedy for a missing permission depends on the platform. */
enum platform {
	PLATFORM_PLAIN,
	PLATFORM_ANDROID,
	PLATFORM_CONTAINER,
};

enum platform platform_detect(void);

/* The remedy for an errno from perf_event_open. */
const char *remedy_for_perf_events(int error);

bool has_own_proc(struct supervisor *sv, struct problem *problem);

#endif
