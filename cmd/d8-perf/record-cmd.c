#include "cmd/d8-perf/record-cmd.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/record/perf-inject.h"
#include "cmd/d8-perf/record/recording.h"
#include "cmd/d8-perf/report/results.h"
#include "cmd/d8-perf/report/upload.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* The output of each stage. No stage is handed the whole of this struct. */
struct session {
	struct supervisor *sv;
	const struct d8_settings *settings;
	const char *const *command;
	const char *command_line;

	struct engine engine;
	struct backend backend;
	char folder[PATH_MAX], stem[PATH_MAX];
	struct recording recording;
	struct task task;
	struct analysis analysis;
	struct results results;
	bool is_injected;
	struct outfile jitted;
	struct upload upload;
};

static int make_default_folder(char folder[PATH_MAX], const char *stamp)
{
	char name[80];
	int length = snprintf(name, sizeof name, "perf_profile_d8_%s", stamp);

	for (unsigned n = 2; mkdir(name, 0777) && errno == EEXIST; n++)
		snprintf(name + length, sizeof name - (size_t)length, "-%u", n);
	return folder_make(folder, name);
}

static int make_folder(struct session *s)
{
	const struct stamp stamp = stamp_now("%Y-%m-%d_%H%M%S");

	if (s->settings->folder ? folder_make(s->folder, s->settings->folder)
				: make_default_folder(s->folder, stamp.text))
		return STATUS_FAILURE;
	return path_format(s->stem, "%s/d8_%s", s->folder, stamp.text);
}

static int prepare(struct session *s)
{
	const struct d8_settings *settings = s->settings;
	const int status = engine_probe(&s->engine, s->sv, s->command);

	if (status)
		return status;
	return backend_choose(&s->backend, s->sv, settings->backend,
			      &settings->sampling) ||
	       make_folder(s) ||
	       results_open(&s->results, &settings->output, stderr);
}

static int record(struct session *s)
{
	const struct recording_plan plan = {
		.engine = &s->engine,
		.engine_settings = &s->settings->engine,
		.backend = &s->backend,
		.sampling = &s->settings->sampling,
		.timeout = s->settings->timeout,
		.stem = s->stem,
		.is_last_run = true,
	};

	return recording_make(&s->recording, s->sv, &plan);
}

static int analyse_and_report(struct session *s)
{
	const struct recording *recording = &s->recording;
	const struct analysis_input input = {
		.data = recording->data.path,
		.stem = recording->stem,
		.folder = recording->folder,
		.summary = &recording->summary,
		.split_tiers = s->settings->split_tiers,
		.is_fresh = true,
	};

	if (recording->summary.opaque) {
		warning_partial(
			"the samples are compressed or a hardware trace, so there is no report, and perf inject may name no JavaScript");
		return 0;
	}
	if (analyse(&s->analysis, &input, &s->task))
		return STATUS_FAILURE;

	char *title = argv_quote(s->command);
	const struct results_subject subject = {
		.analysis = &s->analysis,
		.summary = &recording->summary,
		.stem = recording->stem,
		.title = title,
		.is_scoped = s->settings->sampling.scoped,
	};
	const int status =
		title ? results_write(&s->results, &subject) : fail_memory();

	free(title);
	return status;
}

static int inject(struct session *s)
{
	/* perf inject needs the jitdumps, which a deleted folder has lost. */
	if (!backend_is_perf(&s->backend) || s->settings->no_inject ||
	    s->task.cancelled || s->recording.dumps.folder_was_deleted)
		return 0;
	if (perf_inject(s->sv, s->backend.perf, s->recording.data.path,
			&s->jitted))
		return STATUS_FAILURE;
	s->is_injected = true;
	result("profile: %s", s->jitted.path);
	if (!s->settings->output.quiet)
		argv_show(STRINGS("perf", "report", "--input", s->jitted.path));
	return 0;
}

static int upload(struct session *s)
{
	const char *path =
		s->is_injected ? s->jitted.path : s->results.pprof.path;

	if (s->settings->skip_pprof || !*path || !upload_is_possible() ||
	    supervisor_stopping(s->sv))
		return 0;
	if (upload_profile(&s->upload, s->sv, path, s->command_line))
		return STATUS_FAILURE;
	if (s->upload.url[0])
		result("uploaded: %s", s->upload.url);
	return 0;
}

static int write_json(struct session *s)
{
	const struct recording *recording = &s->recording;
	struct json *json = &s->results.json;

	json_begin(json);
	json_string(json, "backend",
		    backend_is_perf(&s->backend) ? "perf" : "builtin");
	json_string(json, "engine", engine_name(&s->engine));
	json_string(json, "folder", recording->folder);
	json_string(json, "perf_data",
		    recording->is_saved ? recording->data.path : NULL);
	json_string(json, "profile", s->is_injected ? s->jitted.path : NULL);
	json_string(json, "url", s->upload.url[0] ? s->upload.url : NULL);
	json_workload(json, outcome_summarize(recording->command.argv.list,
					      &recording->workload.child));
	return results_write_json(&s->results, &s->analysis,
				  &recording->summary);
}

static int run_stages(struct session *s)
{
	const struct recording *recording = &s->recording;
	int status = prepare(s);

	if (status)
		return s->sv->stop_signal ? outcome_of_batch(s->sv, true)
					  : status;
	status = record(s);
	if (recording->is_saved) {
		status |= analyse_and_report(s);
		status |= inject(s);
		if (status || !(s->analysis.is_complete || s->is_injected))
			result("samples: %s", recording->data.path);
		status = status || upload(s);
	}
	if (!recording->workload.child.pid)
		return outcome_of_batch(s->sv, true);
	status |= write_json(s);
	return json_finish(&s->results.json,
			   outcome_of_workload(
				   s->sv, &recording->workload.child, !status));
}

int record_cmd(struct supervisor *sv, const struct d8_settings *settings,
	       const char *const *command, const char *command_line)
{
	struct session s = { sv, settings, command, command_line,
			     .task = { sv, .follows_recording = true } };
	const int status = run_stages(&s);

	results_close(&s.results);
	analysis_free(&s.analysis);
	recording_free(&s.recording);
	engine_free(&s.engine);
	/* Remove the default folder if the run left it empty. */
	if (!settings->folder)
		rmdir(s.folder);
	return status;
}
