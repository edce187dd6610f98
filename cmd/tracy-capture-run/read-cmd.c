#include "cmd/tracy-capture-run/read-cmd.h"

#include "cmd/tracy-capture-run/export/serve.h"
#include "cmd/tracy-capture-run/export/timeline.h"
#include "cmd/tracy-capture-run/export/tracy-file.h"
#include "cmd/tracy-capture-run/needs.h"
#include "cmd/tracy-capture-run/read/range.h"
#include "cmd/tracy-capture-run/report/outputs.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/outcome.h"

/* A tracy-capture is used only if the user names one. */
static int export_tracy(struct supervisor *sv, const struct tracy_settings *s,
			struct recording *recording, struct outfile *file)
{
	char tool[PATH_MAX];
	struct problem problem;

	if (!s->capture_tool) {
		if (export_tracy_file(file->stream, file->path, recording))
			return STATUS_FAILURE;
		recording_warn(recording);
		return 0;
	}
	if (!find_capture_tool(tool, s->capture_tool, &problem))
		return problem_fail(&problem);
	return serve_to_capture_tool(sv, recording, tool, file,
				     s->exit_timeout);
}

static int convert(struct supervisor *sv, const struct tracy_settings *s,
		   struct recording *recording, struct json *json)
{
	const char *to = s->to;
	const bool to_tracy = ends_with(to, ".tracy");
	struct outfile file = { 0 };

	if (check_named_tool(s->capture_tool))
		return STATUS_FAILURE;
	if (means_stdout(to))
		return export_timeline(stdout, to, recording);
	if (path_is_same(to, recording->path))
		return fail("%s is the recording itself", to);

	const int status =
		outfile_create(&file, to) ||
		(to_tracy ? export_tracy(sv, s, recording, &file)
			  : export_timeline(file.stream, to, recording)) ||
		outfile_commit(&file);

	outfile_discard(&file);
	/* If the folder was deleted meanwhile, the file was saved elsewhere. */
	if (!status && !path_is_same(to, file.path))
		to = file.path;
	json_string(json, "output", status ? NULL : to);
	if (!status)
		result("trace: %s", to);
	return status;
}

static int run_mode(struct supervisor *sv, const struct tracy_settings *s,
		    struct recording *recording, struct json *json)
{
	if (s->convert)
		return range_select(recording, s->output.range) ||
		       convert(sv, s, recording, json);
	return serve_to_viewer(sv, recording,
			       s->port ? (uint16_t)s->port : TRACY_DEFAULT_PORT,
			       s->timeout, s->exit_timeout);
}

static int read_recording(struct supervisor *sv, const struct tracy_settings *s)
{
	const char *path = s->convert ? s->convert : s->replay;

	if (s->output.json && path_is_same(s->output.json, path))
		return fail("%s is the recording; name another file for --json",
			    s->output.json);

	struct recording *recording = recording_open(path);
	struct task task = { .sv = sv };
	struct json json = { 0 };

	if (!recording)
		return STATUS_FAILURE;
	recording->task = &task;

	int status = json_open(&json, s->output.json);

	json_begin(&json);
	json_string(&json, "trace", path);
	if (!status)
		status = run_mode(sv, s, recording, &json);
	recording_close(recording);
	status = json_finish(&json, outcome_of_batch(sv, status));
	json_discard(&json);
	return status;
}

static int report_on(struct supervisor *sv, const struct tracy_settings *s)
{
	FILE *const out = outputs_text_stream(&s->output);
	struct task task = { .sv = sv };
	struct outputs outputs = { 0 };
	struct strvec paths = { 0 };
	struct json json = { 0 };
	int status = outputs_find(&paths, s->report, &s->output) ||
		     outputs_open(&outputs, &s->output, &task) ||
		     json_open(&json, s->output.json);

	if (!status) {
		json_begin(&json);
		json_string(&json, "trace", paths.list[paths.count - 1]);
		status = outputs_add_all(&outputs, &paths,
					 s->quiet ? NULL : out, &json) ||
			 outputs_finish(&outputs, out, &json);
		status = json_finish(
			&json, verdict_finish(&outputs.verdict,
					      outcome_of_batch(sv, status)));
	} else {
		status = outcome_of_batch(sv, status);
	}
	json_discard(&json);
	outputs_close(&outputs);
	strvec_free(&paths);
	return status;
}

int tracy_read_cmd(const struct tracy_settings *s)
{
	struct supervisor sv;

	if (supervisor_open(&sv))
		return STATUS_FAILURE;

	const int outcome =
		s->report ? report_on(&sv, s) : read_recording(&sv, s);

	supervisor_close(&sv);
	return outcome;
}
