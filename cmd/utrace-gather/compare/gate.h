/* Finds what --fail-over and --strict apply to in a comparison. */
#ifndef UTRACE_GATE_H
#define UTRACE_GATE_H

#include "cmd/utrace-gather/compare/comparison.h"
#include "lib/format/verdict.h"

/* Whether the flagged events are past --fail-over, but may be so by chance. */
bool gate_events_are_inconclusive(const struct comparison *c);

/* Warn of each thing that could not be judged, and return their number. */
size_t gate_warn(const struct comparison *c);

/* Add the totals of the workloads, and the events that changed. */
void gate_add_figures(struct verdict *verdict, const struct comparison *c);

#endif
