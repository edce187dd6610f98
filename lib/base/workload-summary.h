/* How a wrapped command ended and what it used, for an applet's JSON report. */
#ifndef WORKLOAD_SUMMARY_H
#define WORKLOAD_SUMMARY_H

#include "lib/base/base.h"

struct workload_summary {
	const char *const *command; /* borrowed */
	int exit_status;
	bool timed_out;
	double wall_s, user_s, system_s;
	int64_t peak_rss_bytes;
};

#endif
