/* Reports what became of each trace, as text and as JSON. */
#ifndef UTRACE_SUMMARY_H
#define UTRACE_SUMMARY_H

#include "cmd/utrace-gather/gather/trace.h"
#include "lib/format/json.h"

/* Print the line of a trace that has just ended. */
void summary_print_trace(FILE *out, const struct trace_list *traces,
			 size_t index, const struct trace_result *result,
			 const struct plan *plan);

/* These take one result for each trace of the list. */
void summary_print(FILE *out, const struct trace_list *traces,
		   const struct trace_result *results, const struct plan *plan);
void summary_write_json(struct json *json, const struct trace_list *traces,
			const struct trace_result *results,
			const struct plan *plan, const struct kmsg *kmsg);

#endif
