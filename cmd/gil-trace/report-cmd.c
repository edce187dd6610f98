#include "cmd/gil-trace/report-cmd.h"

#include "cmd/gil-trace/report/results.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/proc/outcome.h"

static int write_results(struct results *results, struct replay *replay,
			 struct json *json)
{
	const struct gilrec_end *end = &replay->end;
	struct trace_summary summary = { end->stopped_by[0] ? end->stopped_by
							    : NULL,
					 seconds_between(0, end->wall) };
	const struct results_subject subject = {
		&replay->stats,
		{ &replay->stats, replay->header.method, end->untraced,
		  end->event_cost },
		&summary,
		&replay->pids,
		.date = replay->header.date,
	};
	int status = timeline_commit(&replay->timeline, &summary.files);

	status |= gil_results_write(results, &subject, json);
	if (replay->paths.count > 1 && !results->settings->output)
		note("-o FILE writes one timeline of the %zu recordings",
		     replay->paths.count);
	strvec_free(&summary.files);
	return gil_results_finish(results, json, status);
}

static int read_recordings(struct replay *replay,
			   const struct gil_settings *settings,
			   struct supervisor *sv)
{
	if (gil_replay_find(replay, &settings->reports) ||
	    gil_results_check_outputs(settings, &replay->paths) ||
	    (settings->output &&
	     outfile_create(&replay->timeline.file, settings->output)))
		return STATUS_FAILURE;
	timeline_begin(&replay->timeline);
	return gil_replay_run(replay, sv, settings->html);
}

int gil_report_cmd(struct supervisor *sv, const struct gil_settings *settings,
		   struct json *json)
{
	struct replay replay = { 0 };
	struct results results = { 0 };
	const int outcome =
		gil_results_open(&results, settings, sv) ||
				read_recordings(&replay, settings, sv)
			? outcome_of_batch(sv, true)
			: write_results(&results, &replay, json);

	gil_results_close(&results);
	gil_replay_free(&replay);
	return outcome;
}
