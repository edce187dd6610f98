/*
 * Finds forks, execs and exits by scanning /proc. Sampling has no perf records
 * to tell of them, and the other methods may lack some.
 */
#ifndef GIL_SCAN_H
#define GIL_SCAN_H

#include "cmd/gil-trace/record/target.h"

struct proc_scan {
	struct pids seen; /* every process at the last scan */
	int64_t next;
	int64_t lost; /* the events that were lost before the last scan */
};

/* Call one of these at every tick. They scan only when a scan is due. */
void scan_for_changes(struct proc_scan *scan, struct targets *targets);
void scan_for_missing_records(struct proc_scan *scan, struct targets *targets,
			      struct probes *probes);

#endif
