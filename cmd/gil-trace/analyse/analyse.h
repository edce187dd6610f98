/* The entry to the analysis: it applies one event to the statistics. */
#ifndef GIL_ANALYSE_H
#define GIL_ANALYSE_H

#include "cmd/gil-trace/analyse/stats.h"

/*
 * Finished holds and waits also go to the timeline. An event that names an
 * unknown process or GIL is ignored.
 */
void analyse_event(struct gil_stats *stats, const struct gil_event *event);

/*
 * Prepare an event, which has yet to be analysed, for a recording. Returns
 * false if a replay gives the same statistics without it.
 */
bool analyse_condense(const struct gil_stats *stats, struct gil_event *event);

#endif
