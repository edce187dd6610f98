/* gather_all and gather: run the traces, and keep what Mesa writes. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/utrace-gather/commands.h"
#include "cmd/utrace-gather/gather/needs.h"
#include "cmd/utrace-gather/gather/summary.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

static int read_list(struct gather *g, const char **operands)
{
	const struct gather_settings *settings = &g->settings;

	if (operands[0])
		return fail_usage(
			"unexpected argument %s; see utrace-gather gather_all --help",
			operands[0]);

	if (settings->json && path_is_same(settings->json, settings->list))
		return fail("--json would replace the list");

	int status = launcher_split(&g->launcher, settings->launcher);

	/* An empty folder and a slash make the root. */
	return status ? status
		      : list_read(&g->list, settings->list,
				  settings->traces_dir[0] ? settings->traces_dir
							  : "/");
}

static int read_command(struct gather *g, const char **operands)
{
	if (!operands[0])
		return fail_usage(
			"no command to run; see utrace-gather gather --help");
	strvec_add_all(&g->launcher.argv, operands);
	return strvec_check(&g->launcher.argv)
		       ? STATUS_FAILURE
		       : list_of_name(&g->list, g->settings.name);
}

static int read_inputs(struct gather *g, const char **operands)
{
	const struct gather_settings *settings = &g->settings;

	if (strchr(settings->alias, '/'))
		return fail_usage(
			"--alias goes into file names, so it cannot hold a slash");

	int status = faults_compile(&g->faults, &settings->fault_patterns);

	if (!status)
		status = settings->list ? read_list(g, operands)
					: read_command(g, operands);
	if (status)
		return status;
	g->command = launcher_quote(&g->launcher);
	return g->command ? launcher_check(&g->launcher) : fail_memory();
}

static int check_resume(const struct gather *g)
{
	for (size_t i = 0; i < g->list.count && g->settings.resume; i++)
		if (loopset_check_command(g->settings.results,
					  g->list.traces[i].name,
					  g->settings.alias, g->command))
			return STATUS_FAILURE;
	return 0;
}

static int prepare(struct gather *g, struct json *json)
{
	const struct gather_settings *settings = &g->settings;
	struct problem problem;

	if (kmsg_open(&g->kmsg, settings->kmsg) ||
	    (g->kmsg.wake_fd >= 0 &&
	     supervisor_watch(&g->sv, g->kmsg.wake_fd)) ||
	    folder_make(g->results, settings->results))
		return STATUS_FAILURE;
	if (access(g->results, W_OK))
		return fail("cannot write to %s: %m", g->results);
	if (!log_is_open(&g->kmsg, &problem))
		problem_warn(&problem);
	return json_open(json, settings->json);
}

static int gather_traces(struct gather *g, struct trace_result *results,
			 struct json *json)
{
	FILE *out = json_report_stream(json);
	bool failed = false;

	for (size_t i = 0; i < g->list.count && !g->settings.resume; i++)
		loopset_outdate(g->results, g->list.traces[i].name,
				g->settings.alias);

	for (size_t i = 0; i < g->list.count && !supervisor_stopping(&g->sv);
	     i++) {
		gather_trace(g, i, &results[i]);
		if (!g->settings.quiet)
			tally_print_trace(out, g, i, &results[i]);
	}
	for (size_t i = 0; i < g->list.count; i++) {
		gather_check_kept(g, i, &results[i]);
		failed |= results[i].state == TRACE_FAILED;
	}
	tally_print(out, g, results);
	json_begin(json);
	tally_write_json(json, g, results);
	return json_finish(json, outcome_of_batch(&g->sv, failed));
}

static int supervise(struct gather *g)
{
	struct trace_result *results = calloc(g->list.count, sizeof *results);
	struct json json = { 0 };

	if (!results)
		return fail_memory();

	int status = supervisor_open(&g->sv) || prepare(g, &json);

	if (!status)
		status = gather_traces(g, results, &json);
	json_discard(&json);
	supervisor_close(&g->sv);
	kmsg_close(&g->kmsg);
	for (size_t i = 0; i < g->list.count; i++)
		free(results[i].error);
	free(results);
	return status;
}

int gather_main(const struct usage *usage, const char **argv)
{
	struct gather g = { .settings = { .loops = 1, .settle = 0.5 } };
	int status = options_parse(usage, argv, &g.settings);

	if (status == OPTIONS_PROCEED) {
		message_set_quiet(g.settings.quiet);
		status = read_inputs(&g, argv);
		if (!status)
			status = check_resume(&g);
		if (!status)
			status = supervise(&g);
	}
	list_free(&g.list);
	launcher_free(&g.launcher);
	free(g.command);
	faults_free(&g.faults);
	strvec_free(&g.settings.fault_patterns);
	return status;
}
