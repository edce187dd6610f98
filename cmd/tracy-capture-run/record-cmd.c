#include "cmd/tracy-capture-run/record-cmd.h"

#include <string.h>

#include "cmd/tracy-capture-run/export/tracy-file.h"
#include "cmd/tracy-capture-run/needs.h"
#include "cmd/tracy-capture-run/record/capture.h"
#include "cmd/tracy-capture-run/record/recorder.h"
#include "cmd/tracy-capture-run/report/outputs.h"
#include "cmd/tracy-capture-run/wire/connect.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"
#include "lib/profile/runs.h"

/* Private to this file; each stage is passed only the members that it needs. */
struct session {
	struct supervisor *sv;
	const struct tracy_settings *settings;
	char tool[PATH_MAX]; /* tracy-capture, or "" for the built-in recorder
			      */
	struct target target;
	struct trace_files traces;
	struct task
		reading; /* reading the saved recordings to report on them */
	struct strvec converted; /* the .tracy files made from the recordings */
	size_t complete; /* so many of the traces are of runs that count */
	struct outputs outputs;
	struct json json;
};

static int choose_backend(struct supervisor *sv, const struct tracy_settings *s,
			  char tool[PATH_MAX])
{
	struct problem problem;

	if (!s->attach && s->runs == 1 && !outputs_are_wanted(&s->output) &&
	    strcmp(s->backend, "builtin") != 0) {
		if (find_capture_tool(tool, s->capture_tool, &problem))
			return 0;
		if (s->capture_tool || !strcmp(s->backend, "capture"))
			return problem_fail(&problem);
	}
	tool[0] = '\0';
	if (check_named_tool(s->capture_tool))
		return STATUS_FAILURE;
	/* Check --address now, before the command starts. */
	return connection_open(&(struct connection){ 0 }, sv, s->address, 0);
}

static int prepare(struct session *run)
{
	const struct tracy_settings *s = run->settings;
	const struct command *command = run->target.command;
	const char *name = s->name;
	struct problem problem;

	if (!strcmp(s->address, LOOPBACK_ADDRESS) &&
	    !has_loopback(run->sv, &problem))
		return problem_fail(&problem);
	if (s->attach)
		run->target.port =
			s->port ? (uint16_t)s->port : TRACY_DEFAULT_PORT;
	else if (loopback_choose_port(&run->target.port, (uint16_t)s->port))
		return STATUS_FAILURE;
	if (!name || !*name)
		name = command ? path_base(command->argv[0]) : NULL;
	if (trace_files_open(&run->traces, s->output_dir, name))
		return STATUS_FAILURE;
	return outputs_open(&run->outputs, &s->output, &run->reading) ||
	       json_open(&run->json, s->output.json);
}

/* Clears run->tool if tracy-capture falls back to the built-in recorder. */
static int run_backend(struct session *run)
{
	const struct tracy_settings *s = run->settings;
	const struct capture_options capture = {
		.tool = run->tool,
		.exit_timeout = s->exit_timeout,
		.may_fall_back = !strcmp(s->backend, "auto"),
	};
	const struct recorder_options recorder = {
		.exit_timeout = s->exit_timeout,
		.timeout = s->timeout,
	};

	if (*run->tool) {
		note("backend: capture (%s)", run->tool);
		if (capture_record(run->sv, &run->target, &run->traces,
				   &capture) != CAPTURE_FALL_BACK)
			return !run->traces.saved.count;
		*run->tool = '\0';
	}
	note("backend: builtin");
	return recorder_record(run->sv, &run->target, &run->traces, &recorder,
			       &run->reading.cancelled);
}

/* Of several runs, only the last that counts has its report printed. */
static int report_on(struct session *run, size_t i, FILE *out)
{
	const char *const *paths = run->traces.saved.list;
	const bool is_last = i + 1 == run->complete;
	enum recording_use use = USE_NEW_RUN;

	if (i >= run->complete)
		use = USE_REPORT_ONLY;
	else if (i && runs_number(paths[i]) == runs_number(paths[i - 1]))
		use = USE_SAME_RUN;
	return outputs_add(&run->outputs, paths[i], use, is_last,
			   is_last || !run->traces.run ? out : NULL,
			   &run->json);
}

/* Write a .tracy beside the recording. Returns its path, or NULL. */
static const char *convert(const char *path, struct task *task,
			   struct strvec *converted)
{
	struct recording *recording = recording_open(path);
	struct outfile file = { 0 };
	char stem[PATH_MAX];

	if (!recording)
		return NULL;
	recording->task = task;

	const int status =
		path_format(stem, "%.*s", (int)(strrchr(path, '.') - path),
			    path) ||
		outfile_create_new(&file, stem, ".tracy") ||
		export_tracy_file(file.stream, file.path, recording) ||
		outfile_commit(&file);

	outfile_discard(&file);
	recording_close(recording);
	if (status) {
		warning("no .tracy was written, but the recording is saved; to try again, use --convert with -o FILE.tracy");
		return NULL;
	}
	strvec_add(converted, "%s", file.path);
	return strvec_check(converted) ? NULL
				       : converted->list[converted->count - 1];
}

/*
 * The traces are already saved, so a failed report or conversion does not fail
 * the run, unless an option asked for an output.
 */
static int report_on_traces(struct session *run)
{
	struct json *json = &run->json;
	const struct output_settings *output = &run->settings->output;
	FILE *const text =
		run->settings->attach ? outputs_text_stream(output) : stderr;
	FILE *const out = run->settings->quiet ? NULL : text;
	const bool is_wanted = outputs_are_wanted(output);
	bool has_failed = !run->complete;
	const bool needs_reading =
		is_wanted || out || json->out || run->traces.may_be_partial;

	json_array(json, "traces");
	for (size_t i = 0; i < run->traces.saved.count; i++) {
		const char *path = run->traces.saved.list[i];

		json_object(json, NULL);
		json_string(json, "trace", path);
		json_integer(json, "trace_bytes", path_size(path));
		if (*run->tool || run->reading.cancelled || !needs_reading ||
		    report_on(run, i, out)) {
			json_string(json, "report", NULL);
			has_failed = true;
		}
		json_string(json, "converted",
			    *run->tool || run->settings->no_convert ||
					    run->reading.cancelled
				    ? NULL
				    : convert(path, &run->reading,
					      &run->converted));
		json_end(json);
	}
	json_end(json);
	return (has_failed && is_wanted) ||
	       outputs_finish(&run->outputs, text, json);
}

static int print_results(struct session *run, int outcome)
{
	const size_t count = run->traces.saved.count;
	const char *last = count ? run->traces.saved.list[count - 1] : NULL;
	struct json *json = &run->json;

	json_begin(json);
	json_string(json, "backend", *run->tool ? "capture" : "builtin");
	json_string(json, "trace", last);
	json_integer(json, "trace_bytes", last ? path_size(last) : 0);
	json_string(json, "address", run->settings->address);
	json_integer(json, "port", run->target.port);
	if (run->target.workload.pid)
		json_workload(json, outcome_summarize(run->target.command->argv,
						      &run->target.workload));
	if (run->settings->output.baseline && run->target.command && count &&
	    (outcome || run->sv->stop_signal))
		verdict_add_failed_run(&run->outputs.verdict);
	if (report_on_traces(run) && !outcome)
		outcome = STATUS_FAILURE;
	outcome = json_finish(json,
			      verdict_finish(&run->outputs.verdict, outcome));
	if (run->target.workload.timed_out)
		note("%s %s", run->target.workload.name,
		     child_ending(&run->target.workload).text);
	for (size_t i = 0; i < run->converted.count; i++)
		result("converted: %s", run->converted.list[i]);
	for (size_t i = 0; i < count; i++)
		result("trace: %s", run->traces.saved.list[i]);
	return outcome;
}

static int record_run(struct session *run)
{
	struct child *workload = &run->target.workload;
	const size_t earlier = run->traces.saved.count;

	*workload = (struct child){ 0 };

	const int failed =
		run_backend(run) || (run->traces.saved.count == earlier &&
				     target_fail_unconnected(&run->target));

	if (!run->target.command)
		return failed;
	if (run->traces.saved.count > earlier)
		programs_warn(&run->target.programs);
	programs_free(&run->target.programs);
	run->target.programs = (struct programs){ 0 };
	outcome_tidy_up(run->sv, workload);
	return outcome_of_run(run->sv, workload, !failed,
			      run->settings->ignore_failure);
}

/* A run that was cut short would make the program look faster. */
static void set_run_aside(struct session *run)
{
	const struct strvec *saved = &run->traces.saved;

	for (size_t i = run->complete; i < saved->count; i++)
		runs_mark_incomplete(saved->list[i]);
	warning_partial("run %u of %d failed or was interrupted, so %s",
			run->traces.run, (int)run->settings->runs,
			run->complete ? "the results cover the runs before it"
				      : "it is the only one");
	if (!run->settings->ignore_failure)
		outcome_suggest_ignoring(run->sv, &run->target.workload);
	if (!run->complete)
		run->complete = saved->count;
}

static int record(struct session *run)
{
	const int64_t runs = run->settings->runs;
	int outcome = 0;

	for (unsigned n = 1; n <= runs && !outcome; n++) {
		if (n > 1 && supervisor_stopping(run->sv)) {
			warning_partial("stopped after %u of %d runs", n - 1,
					(int)runs);
			outcome = outcome_of_batch(run->sv, true);
			break;
		}
		if (runs > 1)
			note("run %u of %d", run->traces.run = n, (int)runs);
		outcome = record_run(run);
		if (runs > 1 && (outcome || run->sv->stop_signal))
			set_run_aside(run);
		else
			run->complete = run->traces.saved.count;
	}
	return !run->target.command || run->target.workload.pid ||
			       run->traces.saved.count
		       ? print_results(run, outcome)
		       : outcome;
}

int tracy_record_cmd(const struct tracy_settings *s, const char *const *argv)
{
	char program[PATH_MAX], port[32];
	const struct command command = {
		.takes_descriptors = true,
		.argv = argv,
		/* Without TRACY_ONLY_IPV4, the client would listen on ::1. */
		.env = STRINGS("TRACY_NO_EXIT=1", "TRACY_ONLY_IPV4=1",
			       "TRACY_ONLY_LOCALHOST=1", port),
		.timeout = s->timeout,
	};
	struct supervisor sv;
	struct session run = {
		.sv = &sv,
		.settings = s,
		.target = { .address = s->address,
			    .command = argv ? &command : NULL },
		.reading = { .sv = &sv, .follows_recording = true },
	};

	if (argv && !program_find(program, argv[0], NULL))
		return program_fail(argv[0]);
	if (supervisor_open(&sv))
		return STATUS_FAILURE;

	int status = choose_backend(&sv, s, run.tool);

	if (!status)
		status = prepare(&run);
	if (!status) {
		snprintf(port, sizeof port, "TRACY_PORT=%u", run.target.port);
		status = record(&run);
	}
	json_discard(&run.json);
	outputs_close(&run.outputs);
	supervisor_close(&sv);
	strvec_free(&run.traces.saved);
	strvec_free(&run.converted);
	programs_free(&run.target.programs);
	return status;
}
