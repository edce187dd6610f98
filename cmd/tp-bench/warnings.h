/* Finds reasons why the results of a trace may mislead. */
#ifndef TP_WARNINGS_H
#define TP_WARNINGS_H

#include "cmd/tp-bench/measurements.h"
#include "lib/base/strvec.h"

/* Add one sentence for each reason. The JSON lists them under "doubts". */
void warnings_find(struct strvec *warnings, const struct trace_runs *trace);

#endif
