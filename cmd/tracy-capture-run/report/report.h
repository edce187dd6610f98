/* The report on a recording, as tables of text and as JSON. */
#ifndef TRACY_REPORT_H
#define TRACY_REPORT_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "lib/format/json.h"

/*
 * Read the recording, print the tables to out unless that is NULL, and write
 * the JSON member "report". Warnings about missing data go to stderr.
 */
int tracy_report(struct recording *recording, FILE *out, struct json *json);

#endif
