#include "cmd/utrace-gather/compare/details-cmd.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/utrace-gather/compare/query.h"
#include "cmd/utrace-gather/trace-list.h"
#include "lib/base/message.h"
#include "lib/base/stats.h"
#include "lib/proc/outcome.h"

static int show_event(struct query *q, const struct series *series,
		      size_t event, double *durations)
{
	const struct params *params =
		series_params(series, event, &q->reader, 0);
	const size_t count = series_measurements(series, event, durations);
	const double mean = count ? stats_mean(durations, count) : NAN;
	const uint32_t frame = series->locations.list[event].frame;
	FILE *out = json_report_stream(&q->json);

	if (!params)
		return STATUS_FAILURE;
	if (!q->settings.quiet) {
		report(out, "[%s] %s [%zu] in frame %u: %s, the mean of %zu",
		       series->file->workload, q->settings.start, event, frame,
		       count ? stamp_nanoseconds(mean).text : "no time", count);
		params_print(out, "", params, NULL);
	}
	json_object(&q->json, NULL);
	json_integer(&q->json, "index", (int64_t)event);
	json_integer(&q->json, "frame", frame);
	json_number(&q->json, "mean_ns", mean);
	json_numbers(&q->json, "measurements_ns", durations, count);
	params_write_json(&q->json, "params", params);
	json_end(&q->json);
	return 0;
}

static int show_events(struct query *q, const struct series *series)
{
	double *durations = calloc(series->rounds, sizeof *durations);
	int status = durations ? 0 : fail_memory();
	size_t passed = 0;

	json_begin(&q->json);
	json_string(&q->json, "trace_name", series->file->workload);
	json_string(&q->json, "alias", q->settings.aliases[0]);
	series_write_json(&q->json, "read", series);
	json_array(&q->json, "events");
	for (size_t i = 0; i < series->events && !status && !ferror(stdout);
	     i++) {
		const int passes = selection_passes(&q->selection, &q->reader,
						    series, 1, i);

		passed += passes > 0;
		status = passes < 0 || supervisor_stopping(&q->sv) ||
			 (passes && show_event(q, series, i, durations));
	}
	json_end(&q->json);
	selection_write_json(&q->json, &q->selection, &q->reader);
	free(durations);
	return json_finish(
		&q->json,
		outcome_of_batch(
			&q->sv,
			status || selection_check(&q->selection, passed)));
}

/* --trace-name may be spelled as the result folder or as the list's entry. */
static int find_workload(char name[PATH_MAX], const struct result_dir *dir,
			 const char *entry)
{
	if (trace_folder_name(name, entry))
		return STATUS_FAILURE;
	if (result_dir_find(dir, name, NULL).count)
		return 0;

	char *respelled = trace_respell(entry);
	const int status =
		respelled ? trace_folder_name(name, respelled) : fail_memory();

	free(respelled);
	return status || result_dir_check_workload(dir, name);
}

static int show_workload(struct query *q, struct series *series)
{
	const char *alias = q->settings.aliases[0];
	struct reader *reader = &q->reader;
	char workload[PATH_MAX];

	if (find_workload(workload, &reader->dir, q->settings.trace_name) ||
	    result_dir_check_alias(&reader->dir, workload, alias) ||
	    json_open(&q->json, q->settings.json) ||
	    series_read(series, reader,
			result_dir_find(&reader->dir, workload, alias)) ||
	    reader_check_events(reader, workload, alias))
		return outcome_of_batch(&q->sv, true);
	series_warn(series, reader);
	return series->events ? show_events(q, series)
			      : fail("%s has %s", workload,
				     reader_explain_no_events(reader));
}

int details_main(const struct usage *usage, const char **argv)
{
	struct query q = { 0 };
	struct series series = { 0 };
	int status = query_parse(&q, usage, argv);

	if (status != OPTIONS_PROCEED)
		return status;

	status = query_open(&q);
	if (!status)
		status = show_workload(&q, &series);
	series_free(&series);
	query_close(&q);
	return status;
}
