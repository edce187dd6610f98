/* What became of each trace, for people and as JSON. */
#ifndef UTRACE_SUMMARY_H
#define UTRACE_SUMMARY_H

#include "cmd/utrace-gather/gather/gather-cmd.h"
#include "lib/format/json.h"

void tally_print_trace(FILE *out, const struct gather *g, size_t index,
		       const struct trace_result *result);

/* These take one result for each trace of the list. */
void tally_print(FILE *out, const struct gather *g,
		 const struct trace_result *results);
void tally_write_json(struct json *json, const struct gather *g,
		      const struct trace_result *results);

#endif
