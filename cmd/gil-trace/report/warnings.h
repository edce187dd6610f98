/* Warns about each thing that makes a report partial. */
#ifndef GIL_WARNINGS_H
#define GIL_WARNINGS_H

#include "cmd/gil-trace/report/verdict.h"

/* Call this before writing the JSON, which repeats the warnings. */
void gil_report_warn_if_partial(const struct findings *findings);

#endif
