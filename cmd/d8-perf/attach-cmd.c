#include "cmd/d8-perf/attach-cmd.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/jit-files.h"
#include "cmd/d8-perf/attach/procfs.h"
#include "cmd/d8-perf/attach/profiler.h"
#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/read/inspector-file.h"
#include "cmd/d8-perf/read/load.h"
#include "cmd/d8-perf/read/perf-input.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/record/output-folder.h"
#include "cmd/d8-perf/record/rate.h"
#include "cmd/d8-perf/record/sampler.h"
#include "cmd/d8-perf/report/results.h"
#include "cmd/d8-perf/v8/kinds.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	INSPECTOR_DEFAULT_HZ = 1000,
	INSPECTOR_MAX_HZ = 10000,
};

struct session {
	const struct d8_settings *settings;
	struct task task;
	struct target target;
	struct jit_files jit_files;
	bool uses_sampler; /* and not the inspector */
	char folder[PATH_MAX], stem[PATH_MAX];
	struct outfile data;
	bool is_saved;
	struct strvec baseline_paths;
	struct analysis analysis, baseline;
	struct results results;
};

static int choose_backend(struct session *s)
{
	const struct d8_settings *settings = s->settings;
	const struct sampling_settings *sampling = &settings->sampling;
	const pid_t pid = s->target.pid;
	struct problem problem;
	char option[80];

	if (!strcmp(settings->backend, "engine"))
		return 0;
	if (sampler_find_unsupported(sampling, option, sizeof option))
		return fail("%s needs perf, which --pid does not use", option);
	if (!jit_files_open(&s->jit_files, pid))
		problem_set(&problem, "start it with --perf-basic-prof",
			    "process %d writes no jitdump or perf map", pid);
	else if (!(s->uses_sampler = may_sample(&problem)) &&
		 !strcmp(settings->backend, "auto"))
		note("process %d lists its code for perf, but %s", pid,
		     problem.text);
	if (!s->uses_sampler && (!strcmp(settings->backend, "builtin") ||
				 sampling->event || sampling->count))
		return problem_fail(&problem);
	return 0;
}

/* Scripts and source maps are read from the target's own file system. */
static void open_root(struct session *s)
{
	const pid_t pid = s->target.pid;

	if (!proc_has_own_root(pid))
		return;

	const int root = open(proc_path(pid, "root").text, O_PATH | O_CLOEXEC);

	s->analysis.root = root > 0 ? root : 0;
}

/* All that can fail comes before the target is touched. */
static int prepare(struct session *s)
{
	const struct d8_settings *settings = s->settings;

	if ((settings->baseline &&
	     (recordings_find(&s->baseline_paths, settings->baseline, true) ||
	      results_protect(&settings->output, s->baseline_paths.list) ||
	      load_runs(&s->baseline, s->baseline_paths.list,
			settings->split_tiers,
			&(struct task){ s->task.sv }))) ||
	    target_open(&s->target, s->task.sv, (pid_t)settings->attach.pid) ||
	    choose_backend(s))
		return STATUS_FAILURE;
	open_root(s);
	return output_folder_make(s->folder, s->stem, settings->folder) ||
	       results_open(&s->results, &settings->output, stdout) ||
	       outfile_create_new(&s->data, s->stem,
				  s->uses_sampler ? DATA_EXTENSION
						  : INSPECTOR_EXTENSION);
}

static int save(struct session *s)
{
	s->is_saved = !outfile_commit(&s->data);
	recording_stem(s->stem, s->data.path);
	return !s->is_saved;
}

static uint32_t choose_inspector_rate(const struct sampling_settings *sampling)
{
	const uint64_t hertz = rate_requested(sampling).hertz;

	if (hertz <= INSPECTOR_MAX_HZ)
		return hertz ? (uint32_t)hertz : INSPECTOR_DEFAULT_HZ;
	if (hertz != HERTZ_MAX)
		warning("the inspector is limited to %d samples a second",
			INSPECTOR_MAX_HZ);
	return INSPECTOR_MAX_HZ;
}

static int record_with_inspector(struct session *s)
{
	const struct d8_settings *settings = s->settings;
	const struct profiler_plan plan = { choose_inspector_rate(
						    &settings->sampling),
					    settings->timeout, s->data.stream };
	struct inspector inspector;
	size_t pieces = 0;

	inspector_file_write_header(
		plan.out, (struct inspector_header){
				  (uint32_t)s->target.pid, plan.hertz,
				  s->target.start_date, s->target.title });

	int status = inspector_open(&inspector, &s->target, &settings->attach);

	if (!status)
		status = profiler_record(&inspector, &plan, &pieces);
	if (!status && !pieces)
		status = fail("node %d sent no profile", s->target.pid);
	status |= inspector_close(&inspector);
	if (ferror(plan.out))
		outfile_abandon(&s->data);
	else if (pieces)
		status |= save(s);
	outfile_discard(&s->data);
	inspector_release_signals(&inspector);
	return status;
}

static int record_with_sampler(struct session *s)
{
	const int status = jit_files_record(&s->jit_files, &s->target,
					    s->settings, &s->data);

	if (!status)
		return save(s);
	outfile_abandon(&s->data);
	return status;
}

static int analyse_perf_data(struct session *s)
{
	struct perf_summary summary;
	const char *fault = summary_read(s->data.path, &summary);
	const struct perf_input input = {
		s->data.path,
		s->stem,
		s->folder,
		&summary,
		s->settings->split_tiers,
		.is_fresh = true,
	};

	perf_input_count(&s->analysis.counts, &summary);

	const int status =
		fault ? fail("%s is %s", s->data.path, fault)
		      : perf_input_analyse(&s->analysis, &input, &s->task);

	summary_free(&summary);
	s->analysis.date = earlier_of(s->analysis.date,
				      s->target.start_date * NS_PER_SECOND);
	return status;
}

static int write_report(struct session *s)
{
	const struct results_subject subject = {
		.analysis = &s->analysis,
		.baseline = s->settings->baseline ? &s->baseline : NULL,
		.stem = s->stem,
		.title = s->target.title,
	};

	return (s->uses_sampler
			? analyse_perf_data(s)
			: inspector_file_read(&s->analysis, s->data.path)) ||
	       results_write(&s->results, &subject);
}

static int write_json(struct session *s)
{
	struct json *json = &s->results.json;

	json_begin(json);
	json_string(json, "backend", s->uses_sampler ? "builtin" : "engine");
	json_integer(json, "pid", s->target.pid);
	json_string(json, "folder", s->folder);
	json_string(json, "perf_data", s->uses_sampler ? s->data.path : NULL);
	json_strings(json, "recordings", STRINGS(s->data.path));
	json_strings(json, "baseline_recordings", s->baseline_paths.list);
	return results_write_json(&s->results, &s->analysis);
}

static int run_stages(struct session *s)
{
	if (prepare(s))
		return STATUS_FAILURE;

	/* Samples can hold secrets, so keep the file private, as perf does. */
	fchmod(fileno(s->data.stream), S_IRUSR | S_IWUSR);

	int status = s->uses_sampler ? record_with_sampler(s)
				     : record_with_inspector(s);

	if (!s->is_saved)
		return STATUS_FAILURE;
	status |= write_report(s);
	if (s->results.is_summed && s->uses_sampler &&
	    s->jit_files.map_fd < 0 &&
	    totals_share(&s->results.totals,
			 s->results.totals.kinds[KIND_UNKNOWN]) > 0.1)
		warning("V8 has not yet written its newest code to the jitdump; add --backend engine to get the names");
	result("recording: %s", s->data.path);
	status |= write_json(s);
	return results_finish(&s->results, status);
}

int attach_cmd(struct supervisor *sv, const struct d8_settings *settings)
{
	struct session s = { settings,
			     { sv, .follows_recording = true },
			     .jit_files = { -1, -1 } };
	const int status = run_stages(&s);

	target_close(&s.target);
	jit_files_close(&s.jit_files);
	results_close(&s.results);
	if (s.analysis.root)
		close(s.analysis.root);
	analysis_free(&s.analysis);
	analysis_free(&s.baseline);
	strvec_free(&s.baseline_paths);
	/* Remove the default folder if the run left it empty. */
	if (!settings->folder)
		rmdir(s.folder);
	return status;
}
