/* The report as text, and the progress line. */
#ifndef GIL_TEXT_H
#define GIL_TEXT_H

#include "cmd/gil-trace/report/verdict.h"

/* A figure that is an estimate has a ~ in front. */
void gil_report_print(FILE *out, const struct findings *findings);

void gil_report_progress(const struct gil_stats *stats, int64_t now);

#endif
