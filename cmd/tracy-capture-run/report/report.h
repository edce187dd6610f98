/* The figures of a recording, for people and as JSON. */
#ifndef TRACY_REPORT_H
#define TRACY_REPORT_H

#include "cmd/tracy-capture-run/report/stats.h"
#include "lib/format/json.h"

void figures_print(FILE *out, const struct figures *figures);

/* Say on stderr what the figures leave out. */
void figures_warn(const struct figures *figures);

/* As the member "report". */
void figures_write_json(struct json *json, const struct figures *figures);

#endif
