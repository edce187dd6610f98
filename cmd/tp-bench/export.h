/* The results for other programs. Errors stay in the stream. */
#ifndef TP_EXPORT_H
#define TP_EXPORT_H

#include "cmd/tp-bench/measurements.h"
#include "lib/json.h"

void export_json(struct json *json, const struct bench *bench);
void export_csv(FILE *out, const struct bench *bench);

#endif
