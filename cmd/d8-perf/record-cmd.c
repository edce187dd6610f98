#include "cmd/d8-perf/record-cmd.h"

#include <stdlib.h>
#include <unistd.h>

#include "cmd/d8-perf/read/load.h"
#include "cmd/d8-perf/read/perf-input.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/read/tick-input.h"
#include "cmd/d8-perf/record/output-folder.h"
#include "cmd/d8-perf/record/perf-inject.h"
#include "cmd/d8-perf/record/recording.h"
#include "cmd/d8-perf/record/relocate.h"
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
	struct recording recording; /* the latest */
	struct strvec paths, baseline_paths;
	struct task task;
	bool is_analysed; /* the analysis holds every run that counts */
	struct analysis analysis, baseline;
	struct results results;
	bool latest_is_complete;
	bool is_stopped_early; /* between two runs */
	bool is_injected;
	struct outfile jitted;
	struct upload upload;
};

/* The baseline is read first, so that a bad one fails before the program runs.
 */
static int load_baseline(struct session *s)
{
	const struct d8_settings *settings = s->settings;

	return settings->baseline &&
	       (recordings_find(&s->baseline_paths, settings->baseline, true) ||
		results_protect(&settings->output, s->baseline_paths.list) ||
		load_runs(&s->baseline, s->baseline_paths.list,
			  settings->split_tiers, &(struct task){ s->sv }));
}

static bool may_run_v8(const struct engine *engine)
{
	char path[PATH_MAX];

	return engine_name(engine) || engine->launch.is_script ||
	       program_find(path, "node", NULL);
}

static int prepare(struct session *s)
{
	const struct d8_settings *settings = s->settings;
	const int status = engine_probe(&s->engine, s->sv, s->command,
					settings->sampling.scoped ||
						settings->sampling.no_inherit);

	if (status)
		return status;
	return backend_choose(&s->backend, s->sv, settings,
			      may_run_v8(&s->engine)) ||
	       load_baseline(s) ||
	       output_folder_make(s->folder, s->stem, settings->folder) ||
	       results_open(&s->results, &settings->output, stderr);
}

static int record(struct session *s, int64_t run)
{
	char stem[PATH_MAX];
	const struct recording_plan plan = {
		.engine = &s->engine,
		.engine_settings = &s->settings->engine,
		.backend = &s->backend,
		.sampling = &s->settings->sampling,
		.timeout = s->settings->timeout,
		.stem = s->settings->runs > 1 ? stem : s->stem,
		.is_last_run = run == s->settings->runs,
	};

	if (path_format(stem, "%s" RUN_INFIX "%d", s->stem, (int)run))
		return STATUS_FAILURE;
	if (s->settings->runs > 1)
		note("run %d of %d", (int)run, (int)s->settings->runs);
	recording_free(&s->recording);
	return recording_make(&s->recording, s->sv, &plan);
}

static int analyse(struct session *s, struct analysis *analysis)
{
	const struct recording *recording = &s->recording;
	const struct perf_input input = {
		.data = recording->data.path,
		.stem = recording->stem,
		.folder = recording->folder,
		.summary = &recording->summary,
		.split_tiers = s->settings->split_tiers,
		.is_fresh = true,
	};

	if (s->backend.kind == BACKEND_ENGINE)
		return tick_input_analyse(analysis, input.data,
					  input.split_tiers, &s->task);
	perf_input_count(&analysis->counts, &recording->summary);
	if (!recording->summary.opaque)
		return perf_input_analyse(analysis, &input, &s->task);
	warning_partial(
		"the samples are compressed or a hardware trace, so there is no report, and perf inject may name no JavaScript");
	return 0;
}

/* Whether the latest run went to its end, or to the end of --timeout. */
static bool is_complete(struct session *s)
{
	return !s->sv->stop_signal &&
	       !outcome_of_run(s->sv, &s->recording.workload.child, true,
			       s->settings->ignore_failure);
}

/*
 * A run that was cut short would make the program look faster, so it is marked
 * and left out. It is still analysed, since that saves its symbols.
 */
static int set_aside(struct session *s, int64_t run)
{
	struct analysis scratch = { 0 };

	if (runs_mark_incomplete(s->recording.data.path))
		return STATUS_FAILURE;
	warning_partial("run %d of %d failed or was interrupted, so %s",
			(int)run, (int)s->settings->runs,
			run > 1 ? "the report covers the runs before it"
				: "it is the only one");
	outcome_suggest_ignoring(s->sv, &s->recording.workload.child);
	if (run == 1)
		return 0;

	const int status = analyse(s, &scratch);

	analysis_free(&scratch);
	return status;
}

/* Record and analyse each run, until one fails or a stop is requested. */
static int record_all(struct session *s)
{
	const struct recording *recording = &s->recording;
	int status = 0;

	for (int64_t run = 1; !status && run <= s->settings->runs; run++) {
		if (run > 1 && supervisor_stopping(s->sv)) {
			warning_partial("stopped after %d of %d runs",
					(int)run - 1, (int)s->settings->runs);
			s->is_stopped_early = true;
			break;
		}
		status = record(s, run);
		s->latest_is_complete = recording->is_saved && is_complete(s);
		if (!recording->is_saved)
			break;

		const bool is_cut =
			s->settings->runs > 1 && !s->latest_is_complete;

		if (is_cut)
			status |= set_aside(s, run);
		if (!is_cut || run == 1) {
			const int analysed = analyse(s, &s->analysis);

			s->is_analysed =
				!analysed && !recording->summary.opaque;
			strvec_add(&s->paths, "%s", recording->data.path);
			status |= analysed;
		}
		if (is_cut)
			break;
	}
	return status || strvec_check(&s->paths);
}

static int write_report(struct session *s)
{
	char *title = argv_quote(s->command), stem[PATH_MAX];
	const struct results_subject subject = {
		.analysis = &s->analysis,
		.baseline = s->settings->baseline ? &s->baseline : NULL,
		.stem = stem,
		.title = title,
		.is_scoped = s->settings->sampling.scoped,
	};

	if (subject.baseline && (!s->latest_is_complete || s->is_stopped_early))
		verdict_add_failed_run(&s->results.verdict);
	recording_series(stem, s->paths.list[s->paths.count - 1]);

	const int status =
		title ? results_write(&s->results, &subject) : fail_memory();

	free(title);
	return status;
}

static int inject(struct session *s)
{
	/* perf inject needs the jitdumps, which a deleted folder has lost. */
	if (s->backend.kind != BACKEND_PERF || s->settings->no_inject ||
	    s->settings->runs > 1 || s->task.cancelled ||
	    s->recording.dumps.folder_was_deleted)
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
	json_string(json, "backend", backend_name(&s->backend));
	json_string(json, "engine",
		    recording->has_node ? "node" : engine_name(&s->engine));
	json_string(json, "folder", recording->folder);
	json_string(json, "perf_data",
		    recording->is_saved && s->backend.kind != BACKEND_ENGINE
			    ? recording->data.path
			    : NULL);
	json_strings(json, "recordings", s->paths.list);
	json_strings(json, "baseline_recordings", s->baseline_paths.list);
	json_string(json, "profile", s->is_injected ? s->jitted.path : NULL);
	json_string(json, "url", s->upload.url[0] ? s->upload.url : NULL);
	if (recording->workload.child.pid)
		json_workload(json,
			      outcome_summarize(recording->command.argv.list,
						&recording->workload.child));
	return results_write_json(&s->results, &s->analysis);
}

static int run_stages(struct session *s)
{
	const struct recording *recording = &s->recording;
	int status = prepare(s);

	if (status)
		return s->sv->stop_signal ? outcome_of_batch(s->sv, true)
					  : status;
	status = record_all(s);
	if (s->is_analysed && s->paths.count)
		status |= write_report(s);
	if (recording->is_saved) {
		status |= inject(s);
		if (status || !(s->is_analysed || s->is_injected))
			result("samples: %s", recording->data.path);
		else if (s->settings->runs > 1)
			result("runs: %s", recording->folder);
		status = status || upload(s);
		if (s->is_injected)
			status |= relocate_for_download(s->jitted.path);
	}
	if (!recording->workload.child.pid && !s->paths.count)
		return outcome_of_batch(s->sv, true);
	status |= write_json(s);
	return results_finish(
		&s->results,
		s->is_stopped_early
			? outcome_of_batch(s->sv, true)
			: outcome_of_run(s->sv, &recording->workload.child,
					 !status, s->settings->ignore_failure));
}

int record_cmd(struct supervisor *sv, const struct d8_settings *settings,
	       const char *const *command, const char *command_line)
{
	struct session s = { sv, settings, command, command_line,
			     .task = { sv, .follows_recording = true } };
	const int status = run_stages(&s);

	results_close(&s.results);
	analysis_free(&s.analysis);
	analysis_free(&s.baseline);
	strvec_free(&s.paths);
	strvec_free(&s.baseline_paths);
	recording_free(&s.recording);
	engine_free(&s.engine);
	/* Remove the default folder if the run left it empty. */
	if (!settings->folder)
		rmdir(s.folder);
	return status;
}
