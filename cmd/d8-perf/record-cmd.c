/* One run of the engine, from the output folder to the upload. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/backend.h"
#include "cmd/d8-perf/record/dump-files.h"
#include "cmd/d8-perf/record/perf.h"
#include "cmd/d8-perf/report/upload.h"
#include "cmd/d8-perf/steps.h"
#include "cmd/d8-perf/v8/engine.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

struct session {
	struct d8_run *run;
	struct results *results;
	const char *const *command;
	const char *typed;
	struct engine engine;
	bool recorded, injected;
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

/* The name of the recording may have gained a number. */
static int take_stem_from_data(struct d8_run *run)
{
	return path_format(
		run->stem, "%.*s",
		(int)(strlen(run->data.path) - strlen(DATA_EXTENSION)),
		run->data.path);
}

static int name_outputs(struct d8_run *run)
{
	const struct stamp stamp = stamp_now("%Y-%m-%d_%H%M%S");

	if (run->settings.folder
		    ? folder_make(run->folder, run->settings.folder)
		    : make_default_folder(run->folder, stamp.text))
		return STATUS_FAILURE;
	return path_format(run->stem, "%s/d8_%s", run->folder, stamp.text) ||
	       outfile_create_new(&run->data, run->stem, DATA_EXTENSION) ||
	       take_stem_from_data(run) || dumps_choose_folder(run);
}

/* The commit saves a deleted recording elsewhere, and all else follows it. */
static int rescue_recording(struct d8_run *run)
{
	char path[PATH_MAX];

	if (outfile_commit(&run->data))
		return STATUS_FAILURE;
	run->folder_was_lost = true;
	memcpy(path, run->data.path, sizeof path);
	return path_format(run->folder, "%s", dirname(path)) ||
	       take_stem_from_data(run) || dumps_make_own_folder(run);
}

static int open_control(struct control *control)
{
	if (pipe2(control->command, O_CLOEXEC) ||
	    pipe2(control->ack, O_CLOEXEC))
		return fail("cannot create a pipe: %m");
	return 0;
}

static int prepare(struct session *s)
{
	struct d8_run *run = s->run;
	const int status = engine_probe(&s->engine, &run->sv, s->command);

	if (status)
		return status;
	return backend_choose(run) || name_outputs(run) ||
	       results_open(s->results, &run->settings) ||
	       open_control(&run->control) || engine_prepare(&s->engine, run);
}

static int record(struct d8_run *run, struct perfdata *survey)
{
	struct problem problem;
	int status = backend_record(run);

	if (!status && access(run->data.part, F_OK))
		status = rescue_recording(run);
	dumps_release_map(run);

	const char *saved =
		run->folder_was_lost ? run->data.path : run->data.part;
	const char *fault = status ? NULL : perfdata_scan(saved, survey);

	if (run->workload.timed_out)
		note("%s %s", run->workload.name,
		     child_ending(&run->workload).text);
	if (fault && may_sample(&problem))
		status = fail("the recording ended, but %s is %s",
			      run->data.path, fault);
	else if (fault)
		status = problem_fail(&problem);
	if (!status)
		return run->folder_was_lost ? 0 : outfile_commit(&run->data);
	survey->readable = false;
	dumps_gather_map(run);
	if (run->workload.pid)
		outfile_abandon(&run->data);
	return status;
}

static int make_results(struct session *s)
{
	struct d8_run *run = s->run;
	struct results *results = s->results;

	results->analysis = (struct analysis){ run->data.path, run->stem,
					       run->folder, .is_fresh = true };

	const int status = dumps_gather(run, &results->survey,
					&results->analysis.recovered);

	if (results->survey.opaque) {
		warning_partial(
			"the samples are compressed or a hardware trace, so there is no report, and perf inject may name no JavaScript");
		return status;
	}
	if (!results->survey.dumps.count && s->engine.has_dump)
		warning_partial(
			"%s wrote no jitdump, so only a perf map can name its JavaScript",
			run->workload.name);

	char *title = argv_quote(s->command);
	const int made =
		title ? results_make(results, run, title) : fail_memory();

	free(title);
	return made || status;
}

static int inject(struct session *s)
{
	struct d8_run *run = s->run;

	/* perf inject fails without the dumps, which a lost folder took along.
	 */
	if (!run->perf[0] || run->settings.no_inject || run->in_a_hurry ||
	    run->folder_was_lost)
		return 0;
	if (perf_inject(run, &s->jitted))
		return STATUS_FAILURE;
	s->injected = true;
	result("profile: %s", s->jitted.path);
	if (!run->settings.quiet)
		argv_show(STRINGS("perf", "report", "--input", s->jitted.path));
	return 0;
}

static int upload(struct session *s)
{
	struct d8_run *run = s->run;
	const char *path =
		s->injected ? s->jitted.path : s->results->pprof.path;

	if (run->settings.skip_pprof || !*path || !upload_is_possible() ||
	    supervisor_stopping(&run->sv))
		return 0;
	if (upload_profile(&s->upload, &run->sv, path, s->typed))
		return STATUS_FAILURE;
	if (s->upload.url[0])
		result("uploaded: %s", s->upload.url);
	return 0;
}

static int write_json(struct session *s)
{
	const struct d8_run *run = s->run;
	struct json *json = &s->results->json;

	json_begin(json);
	json_string(json, "backend", run->perf[0] ? "perf" : "builtin");
	json_string(json, "engine", engine_name(&s->engine));
	json_string(json, "folder", run->folder);
	json_string(json, "perf_data", s->recorded ? run->data.path : NULL);
	json_string(json, "profile", s->injected ? s->jitted.path : NULL);
	json_string(json, "url", s->upload.url[0] ? s->upload.url : NULL);
	json_workload(json, outcome_summarize(run->argv.list, &run->workload));
	return results_write_json(s->results);
}

static int take_steps(struct session *s)
{
	struct d8_run *run = s->run;
	int status = prepare(s);

	if (status)
		return run->sv.stop_signal ? outcome_of_batch(&run->sv, true)
					   : status;
	s->recorded = !record(run, &s->results->survey);
	if (s->recorded) {
		status = make_results(s);
		status |= inject(s);
		if (status || !(s->results->analysed || s->injected))
			result("samples: %s", run->data.path);
		status = status || upload(s);
	}
	if (!run->workload.pid)
		return outcome_of_batch(&run->sv, true);
	status |= write_json(s);
	return json_finish(&s->results->json,
			   outcome_of_workload(&run->sv, &run->workload,
					       s->recorded && !status));
}

int d8_record(struct d8_run *run, struct results *results,
	      const char *const *command, const char *typed)
{
	struct session s = { run, results, command, typed };
	const int status = take_steps(&s);

	engine_clean_up(&s.engine);
	outfile_discard(&run->data);
	return status;
}
