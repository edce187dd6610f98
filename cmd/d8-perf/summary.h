/* What a run of d8-perf came to, for people and as JSON. */
#ifndef D8_SUMMARY_H
#define D8_SUMMARY_H

#include "cmd/d8-perf/perfdata.h"
#include "cmd/d8-perf/run.h"
#include "cmd/d8-perf/upload.h"
#include "lib/json.h"

struct summary {
	const char *engine;
	bool recorded, named;
	struct perfdata data;
	uint64_t recovered; /* entries taken from a perf map */
	struct outfile jitted;
	struct upload upload;
};

void summary_print(const struct summary *summary, const struct d8_run *run);
void summary_write_json(struct json *json, const struct summary *summary,
			const struct d8_run *run);

#endif
