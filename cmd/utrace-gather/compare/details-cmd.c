/* details: the events of one workload, to look up what an index stands for. */
#include <math.h>
#include <stdlib.h>

#include "cmd/utrace-gather/commands.h"
#include "cmd/utrace-gather/compare/selection.h"
#include "cmd/utrace-gather/trace-list.h"
#include "lib/base/message.h"
#include "lib/base/stats.h"
#include "lib/proc/outcome.h"

static int describe(struct selection *s, const struct side *side, size_t event,
		    double *lengths)
{
	const struct params *params = side_params(side, event, &s->source, 0);
	const size_t count = side_measurements(side, event, lengths);
	const double mean = count ? stats_mean(lengths, count) : NAN;
	const uint32_t frame = side->sightings.list[event].frame;
	FILE *out = json_report_stream(&s->json);

	if (!params)
		return STATUS_FAILURE;
	if (!s->settings.quiet) {
		report(out, "[%s] %s [%zu] in frame %u: %s, the mean of %zu",
		       side->file->workload, s->settings.start, event, frame,
		       count ? stamp_nanoseconds(mean).text : "no time", count);
		params_print(out, "", params, NULL);
	}
	json_object(&s->json, NULL);
	json_integer(&s->json, "index", (int64_t)event);
	json_integer(&s->json, "frame", frame);
	json_number(&s->json, "mean_ns", mean);
	json_numbers(&s->json, "measurements_ns", lengths, count);
	params_write_json(&s->json, "params", params);
	json_end(&s->json);
	return 0;
}

static int describe_all(struct selection *s, const struct side *side)
{
	double *lengths = calloc(side->rounds, sizeof *lengths);
	int status = lengths ? 0 : fail_memory();
	size_t passed = 0;

	json_begin(&s->json);
	json_string(&s->json, "trace_name", side->file->workload);
	json_string(&s->json, "alias", s->settings.aliases[0]);
	side_write_json(&s->json, "read", side);
	json_array(&s->json, "events");
	for (size_t i = 0; i < side->events && !status && !ferror(stdout);
	     i++) {
		const int passes = selection_passes(s, side, 1, i);

		passed += passes > 0;
		status = passes < 0 || supervisor_stopping(&s->source.sv) ||
			 (passes && describe(s, side, i, lengths));
	}
	json_end(&s->json);
	selection_write_json(s, &s->json);
	free(lengths);
	return json_finish(
		&s->json,
		outcome_of_batch(&s->source.sv,
				 status || selection_check(s, passed)));
}

/* --trace-name may be spelled as the result folder or as the list's entry. */
static int find_workload(char name[PATH_MAX], const struct shelf *shelf,
			 const char *entry)
{
	if (list_name_result(name, entry))
		return STATUS_FAILURE;
	if (shelf_find(shelf, name, NULL).count)
		return 0;

	char *respelled = list_respell(entry);
	const int status =
		respelled ? list_name_result(name, respelled) : fail_memory();

	free(respelled);
	return status || shelf_check_workload(shelf, name);
}

static int look_up(struct selection *s, struct side *side)
{
	const char *alias = s->settings.aliases[0];
	struct source *source = &s->source;
	char workload[PATH_MAX];

	if (find_workload(workload, &source->shelf, s->settings.trace_name) ||
	    shelf_check_alias(&source->shelf, workload, alias) ||
	    json_open(&s->json, s->settings.json) ||
	    side_read(side, source,
		      shelf_find(&source->shelf, workload, alias)) ||
	    source_check_events(source, workload, alias))
		return outcome_of_batch(&source->sv, true);
	side_warn(side, source);
	return side->events ? describe_all(s, side)
			    : fail("%s has %s", workload,
				   source_explain_no_events(source));
}

int details_main(const struct usage *usage, const char **argv)
{
	struct selection s = { 0 };
	struct side side = { 0 };
	int status = selection_parse(&s, usage, argv);

	if (status != OPTIONS_PROCEED)
		return status;

	status = selection_open(&s);
	if (!status)
		status = look_up(&s, &side);
	side_free(&side);
	selection_close(&s);
	return status;
}
