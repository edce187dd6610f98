/*
 * --json and --csv: writes the results for other programs. A write error stays
 * in the stream, for the caller to find.
 */
#ifndef TP_EXPORT_H
#define TP_EXPORT_H

#include "cmd/tp-bench/measurements.h"
#include "lib/format/json.h"

void export_json(struct json *json, const struct measurements *all);
void export_csv(FILE *out, const struct measurements *all);

#endif
