#include "cmd/utrace-gather/gather/summary.h"

#include <inttypes.h>

#include "lib/base/message.h"

static const char *const state_names[TRACE_STATES] = {
	[TRACE_NOT_REACHED] = "not_reached", [TRACE_GATHERED] = "gathered",
	[TRACE_SKIPPED] = "skipped",	     [TRACE_FAILED] = "failed",
	[TRACE_INTERRUPTED] = "interrupted",
};

void tally_print_trace(FILE *out, const struct gather *g, size_t index,
		       const struct trace_result *result)
{
	const int64_t wanted = g->settings.loops;
	char loops[80];

	snprintf(loops, sizeof loops,
		 result->loops > (size_t)wanted
			 ? "%zu loops, more than the %" PRId64 " asked for"
			 : "%zu of %" PRId64 " loops",
		 result->loops, wanted);
	report(out, "[%zu/%zu] %s: %s, %s%s", index + 1, g->list.count,
	       g->list.traces[index].name, state_names[result->state], loops,
	       result->earlier_set_kept ? "; the earlier results stay" : "");
}

void tally_print(FILE *out, const struct gather *g,
		 const struct trace_result *results)
{
	size_t counts[TRACE_STATES] = { 0 };

	for (size_t i = 0; i < g->list.count; i++)
		counts[results[i].state]++;

	size_t unfinished =
		counts[TRACE_INTERRUPTED] + counts[TRACE_NOT_REACHED];

	if (g->kmsg.lost)
		warning_partial(
			"some kernel log records were lost, and a GPU fault may be among them");
	report(out,
	       "%s %zu gathered, %zu skipped, %zu failed; the results are in %s",
	       unfinished	      ? "Stopped:"
	       : counts[TRACE_FAILED] ? "Incomplete:"
				      : "Done.",
	       counts[TRACE_GATHERED], counts[TRACE_SKIPPED],
	       counts[TRACE_FAILED], g->results);
	for (size_t i = 0; i < g->list.count; i++)
		if (results[i].state == TRACE_FAILED)
			report(out, "  failed: %s", g->list.traces[i].name);
	if (unfinished)
		note("%zu unfinished; --resume carries on from here",
		     unfinished);
}

void tally_write_json(struct json *json, const struct gather *g,
		      const struct trace_result *results)
{
	json_string(json, "results", g->results);
	json_string(json, "alias", g->settings.alias);
	json_integer(json, "loops", g->settings.loops);
	json_bool(json, "kernel_log_read", g->kmsg.source != KMSG_NONE);
	json_bool(json, "kernel_log_lost_records", g->kmsg.lost);
	json_array(json, "traces");
	for (size_t i = 0; i < g->list.count; i++) {
		json_object(json, NULL);
		json_string(json, "name", g->list.traces[i].name);
		json_string(json, "path", g->list.traces[i].path);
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
