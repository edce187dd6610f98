/* The uses of a recording that is there already. */
#include "cmd/tracy-capture-run/export/chrome-json.h"
#include "cmd/tracy-capture-run/export/serve.h"
#include "cmd/tracy-capture-run/needs.h"
#include "cmd/tracy-capture-run/report/report.h"
#include "cmd/tracy-capture-run/steps.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/outcome.h"

/* After a recording, the first request was the one to stop and save. */
static bool may_go_on(void *context, double done)
{
	struct tracy_run *run = context;
	struct event ev;

	progress("reading the recording: %.0f%%", 100 * done);
	do {
		ev = supervisor_next(&run->sv, 0);
		run->in_a_hurry |= ev.kind == EVENT_STOP_REQUEST &&
				   (ev.repeated || !run->traces.count);
	} while (ev.kind != EVENT_DEADLINE);
	return !run->in_a_hurry;
}

static struct recording *open_recording(struct tracy_run *run, const char *path)
{
	struct recording *recording = recording_open(path);

	if (recording) {
		recording->may_go_on = may_go_on;
		recording->context = run;
	}
	return recording;
}

static int report_opened(struct tracy_run *run, struct recording *recording,
			 FILE *out)
{
	struct figures figures;
	const int status = figures_gather(&figures, recording);

	if (!status)
		figures_warn(&figures);
	if (!status && out)
		figures_print(out, &figures);
	if (!status)
		figures_write_json(&run->json, &figures);
	figures_free(&figures);
	return status;
}

int report_on(struct tracy_run *run, const char *path, FILE *out)
{
	struct recording *recording = open_recording(run, path);

	if (!recording)
		return STATUS_FAILURE;

	const int status = report_opened(run, recording, out);

	recording_close(recording);
	return status;
}

static int convert(struct tracy_run *run, struct recording *recording)
{
	const char *to = run->settings.to;
	struct outfile *file = &run->trace;

	if (!ends_with(to, ".tracy") &&
	    check_named_tool(run->settings.capture_tool))
		return STATUS_FAILURE;
	if (means_stdout(to))
		return convert_to_json(stdout, recording);
	if (path_is_same(to, recording->path))
		return fail("%s is the recording itself", to);

	const int status =
		outfile_create(file, to) ||
		(ends_with(to, ".tracy")
			 ? viewer_convert(run, recording)
			 : convert_to_json(file->stream, recording)) ||
		outfile_commit(file);

	outfile_discard(file);
	/* If the folder was deleted meanwhile, the file was saved elsewhere. */
	if (!status && !path_is_same(to, file->path))
		to = file->path;
	json_string(&run->json, "output", status ? NULL : to);
	if (!status)
		result("trace: %s", to);
	return status;
}

int tracy_revisit(struct tracy_run *run)
{
	const struct tracy_settings *s = &run->settings;
	const char *path = s->report	? s->report
			   : s->convert ? s->convert
					: s->replay;
	struct recording *recording = open_recording(run, path);

	if (!recording)
		return STATUS_FAILURE;

	int status = json_open(&run->json, s->json);

	json_begin(&run->json);
	json_string(&run->json, "trace", path);
	if (!status && s->report)
		status = report_opened(
			run, recording,
			s->quiet ? NULL : json_report_stream(&run->json));
	else if (!status)
		status = s->convert ? convert(run, recording)
				    : viewer_serve(run, recording);
	recording_close(recording);
	return json_finish(&run->json, outcome_of_batch(&run->sv, status));
}
