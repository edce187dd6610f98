#include "cmd/utrace-gather/gather/summary.h"

#include "lib/base/message.h"

static const char *const state_names[TRACE_STATES] = {
	[TRACE_NOT_REACHED] = "not_reached", [TRACE_GATHERED] = "gathered",
	[TRACE_SKIPPED] = "skipped",	     [TRACE_FAILED] = "failed",
	[TRACE_INTERRUPTED] = "interrupted",
};

void summary_print_trace(FILE *out, const struct trace_list *traces,
			 size_t index, const struct trace_result *result,
			 const struct plan *plan)
{
	char loops[80];

	snprintf(loops, sizeof loops,
		 result->loops > plan->loops
			 ? "%zu loops, more than the %zu asked for"
			 : "%zu of %zu loops",
		 result->loops, plan->loops);
	report(out, "[%zu/%zu] %s: %s, %s%s", index + 1, traces->count,
	       traces->list[index].name, state_names[result->state], loops,
	       result->earlier_set_kept ? "; the earlier results stay" : "");
}

void summary_print(FILE *out, const struct trace_list *traces,
		   const struct trace_result *results, const struct plan *plan)
{
	size_t counts[TRACE_STATES] = { 0 };

	for (size_t i = 0; i < traces->count; i++)
		counts[results[i].state]++;

	size_t unfinished =
		counts[TRACE_INTERRUPTED] + counts[TRACE_NOT_REACHED];

	report(out,
	       "%s %zu gathered, %zu skipped, %zu failed; the results are in %s",
	       unfinished	      ? "Stopped:"
	       : counts[TRACE_FAILED] ? "Incomplete:"
				      : "Done.",
	       counts[TRACE_GATHERED], counts[TRACE_SKIPPED],
	       counts[TRACE_FAILED], plan->results);
	for (size_t i = 0; i < traces->count; i++)
		if (results[i].state == TRACE_FAILED)
			report(out, "  failed: %s", traces->list[i].name);
	if (unfinished)
		note("%zu unfinished; run the same command with --resume to continue",
		     unfinished);
}

void summary_write_json(struct json *json, const struct trace_list *traces,
			const struct trace_result *results,
			const struct plan *plan, const struct kmsg *kmsg)
{
	json_string(json, "results", plan->results);
	json_string(json, "alias", plan->alias);
	json_integer(json, "loops", (int64_t)plan->loops);
	json_bool(json, "kernel_log_read", kmsg->source != KMSG_NONE);
	json_bool(json, "kernel_log_lost_records", kmsg->lost);
	json_array(json, "traces");
	for (size_t i = 0; i < traces->count; i++) {
		json_object(json, NULL);
		json_string(json, "name", traces->list[i].name);
		json_string(json, "path", traces->list[i].path);
		json_string(json, "status", state_names[results[i].state]);
		json_integer(json, "good_loops", (int64_t)results[i].loops);
		json_integer(json, "retries", (int64_t)results[i].retries);
		json_bool(json, "earlier_results_kept",
			  results[i].earlier_set_kept);
		json_string(json, "error", results[i].error);
		json_end(json);
	}
	json_end(json);
}
