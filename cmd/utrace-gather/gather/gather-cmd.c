#include "cmd/utrace-gather/gather/gather-cmd.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/utrace-gather/gather/needs.h"
#include "cmd/utrace-gather/gather/summary.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
#include "lib/proc/outcome.h"

/* What the options say, parsed and checked before anything is run. */
struct inputs {
	struct faults faults;
	struct launcher launcher;
	char *command; /* the launcher as one line */
	struct trace_list traces;
};

static int read_list(struct inputs *in, const struct gather_settings *settings,
		     const char **operands)
{
	/* The script joined the folder and an entry with "/", so "" is the
	 * root. */
	const char *folder =
		settings->traces_dir[0] ? settings->traces_dir : "/";

	if (operands[0])
		return fail_usage(
			"unexpected argument %s; see utrace-gather gather_all --help",
			operands[0]);
	if (settings->json && path_is_same(settings->json, settings->list))
		return fail("--json would replace the list of traces");

	const int status = launcher_split(&in->launcher, settings->launcher);

	return status ? status
		      : trace_list_read(&in->traces, settings->list, folder);
}

static int read_command(struct inputs *in, const char *name,
			const char **operands)
{
	if (!operands[0])
		return fail_usage(
			"no command to run; see utrace-gather gather --help");
	strvec_add_all(&in->launcher.argv, operands);
	return strvec_check(&in->launcher.argv)
		       ? STATUS_FAILURE
		       : trace_list_of_name(&in->traces, name);
}

static int read_inputs(struct inputs *in,
		       const struct gather_settings *settings,
		       const char **operands)
{
	if (strchr(settings->alias, '/'))
		return fail_usage(
			"--alias goes into file names, so it cannot hold a slash");

	int status = faults_compile(&in->faults, &settings->fault_patterns);

	if (!status)
		status = settings->list
				 ? read_list(in, settings, operands)
				 : read_command(in, settings->name, operands);
	if (status)
		return status;
	in->command = launcher_quote(&in->launcher);
	return in->command ? launcher_check(&in->launcher) : fail_memory();
}

static int check_resume(const struct inputs *in,
			const struct gather_settings *settings)
{
	if (staging_is_active())
		return fail_usage(
			"--resume does not work under --on, since the target does not have the earlier loops");
	for (size_t i = 0; i < in->traces.count; i++)
		if (loopset_check_command(settings->results,
					  in->traces.list[i].name,
					  settings->alias, in->command))
			return STATUS_FAILURE;
	return 0;
}

static int make_results_folder(char out[PATH_MAX], const char *path)
{
	if (folder_make(out, path))
		return STATUS_FAILURE;
	return access(out, W_OK) ? fail("cannot write to %s: %m", out) : 0;
}

static int gather_traces(const struct trace_list *traces,
			 const struct plan *plan, const struct runner *runner,
			 struct json *json, bool quiet)
{
	const struct kmsg *kmsg = &runner->monitor->kmsg;
	struct trace_result *results = calloc(traces->count, sizeof *results);
	struct position position = { .count = traces->count };
	FILE *out = json_report_stream(json);
	struct problem problem;
	bool failed = false;

	if (!results)
		return fail_memory();
	if (!need_kernel_log(kmsg, &problem))
		problem_warn(&problem);
	for (size_t i = 0; i < traces->count && !plan->resume; i++)
		loopset_outdate(plan->results, traces->list[i].name,
				plan->alias);
	for (size_t i = 0;
	     i < traces->count && !supervisor_stopping(runner->sv); i++) {
		position.index = i;
		results[i] =
			trace_gather(&traces->list[i], plan, runner, &position);
		if (!quiet)
			summary_print_trace(out, traces, i, &results[i], plan);
	}
	for (size_t i = 0; i < traces->count; i++) {
		trace_check_kept(&traces->list[i], plan, &results[i]);
		failed |= results[i].state == TRACE_FAILED;
	}
	if (kmsg->lost)
		warning_partial(
			"some kernel log records were lost, and a GPU fault may be among them");
	summary_print(out, traces, results, plan);
	json_begin(json);
	summary_write_json(json, traces, results, plan, kmsg);
	for (size_t i = 0; i < traces->count; i++)
		free(results[i].error);
	free(results);
	return json_finish(json, outcome_of_batch(runner->sv, failed));
}

static int supervise(struct inputs *in, const struct gather_settings *settings)
{
	struct supervisor sv = { 0 };
	struct monitor monitor = { &sv, &in->faults,
				   .settle = settings->settle };
	const struct runner runner = { &sv, &monitor, &in->launcher,
				       settings->timeout };
	struct plan plan = {
		.alias = settings->alias,
		.command = in->command,
		.loops = (size_t)settings->loops,
		.retries = settings->retries,
		.resume = settings->resume,
	};
	struct json json = { 0 };
	int status = supervisor_open(&sv) ||
		     monitor_open(&monitor, settings->kmsg) ||
		     make_results_folder(plan.results, settings->results) ||
		     json_open(&json, settings->json);

	if (!status)
		status = gather_traces(&in->traces, &plan, &runner, &json,
				       settings->quiet);
	json_discard(&json);
	supervisor_close(&sv);
	monitor_close(&monitor);
	return status;
}

int gather_main(const struct usage *usage, const char **argv)
{
	struct gather_settings settings = { .loops = 1, .settle = 0.5 };
	struct inputs in = { 0 };
	int status = options_parse(usage, argv, &settings);

	if (status == OPTIONS_PROCEED) {
		message_set_quiet(settings.quiet);
		status = read_inputs(&in, &settings, argv);
		if (!status && settings.resume)
			status = check_resume(&in, &settings);
		if (!status)
			status = supervise(&in, &settings);
	}
	trace_list_free(&in.traces);
	launcher_free(&in.launcher);
	free(in.command);
	faults_free(&in.faults);
	strvec_free(&settings.fault_patterns);
	return status;
}
