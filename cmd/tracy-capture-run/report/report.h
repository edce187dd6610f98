/* The report on a recording, as tables of text and as JSON. */
#ifndef TRACY_REPORT_H
#define TRACY_REPORT_H

#include "cmd/tracy-capture-run/report/stats.h"

/*
 * Print the tables to out unless that is NULL, and write the JSON member
 * "report". Warnings about missing data go to stderr.
 */
void tracy_report(const struct tracy_stats *stats, FILE *out,
		  struct json *json);

/* Print the tables alone. */
void tracy_report_print(FILE *out, const struct tracy_stats *stats);

#endif
