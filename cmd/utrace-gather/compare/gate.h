/* Decides the exit status of a comparison, for --fail-over and --strict. */
#ifndef UTRACE_GATE_H
#define UTRACE_GATE_H

#include "cmd/utrace-gather/compare/comparison.h"

/* Whether the flagged events are past --fail-over, but may be so by chance. */
bool gate_events_are_inconclusive(const struct comparison *c);

/* Warn of each thing that could not be judged, and return their number. */
size_t gate_warn(const struct comparison *c);

/*
 * Returns STATUS_OVER if --fail-over was crossed. Otherwise returns
 * STATUS_FAILURE if strict_fails is set, and 0 if it is not.
 */
int gate_decide(const struct comparison *c, bool strict_fails);

#endif
