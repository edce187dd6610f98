/* The figures of a profile, for people and as JSON. */
#ifndef D8_TABLES_H
#define D8_TABLES_H

#include "cmd/d8-perf/read/summary.h"
#include "cmd/d8-perf/report/profile.h"
#include "lib/format/json.h"

int tables_print(FILE *out, const struct profile *profile,
		 const struct perf_summary *summary);
int tables_write_json(struct json *json, const struct profile *profile);

#endif
