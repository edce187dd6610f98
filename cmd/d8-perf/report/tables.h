/* The report on a profile, as text and as JSON. */
#ifndef D8_TABLES_H
#define D8_TABLES_H

#include "cmd/d8-perf/report/blocked.h"
#include "lib/base/strvec.h"
#include "lib/format/json.h"
#include "lib/profile/totals.h"

/* Add the lines that say how many samples there are and how they were taken. */
void tables_describe_sampling(struct strvec *lines,
			      const struct analysis *analysis,
			      const struct totals *totals);

int tables_print(FILE *out, const struct analysis *analysis,
		 const struct totals *totals, const stretch_list *blocked);

/* Add the object "report". */
int tables_write_json(struct json *json, const struct analysis *analysis,
		      const struct totals *totals, const stretch_list *blocked);

#endif
