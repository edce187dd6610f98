/* utrace-gather: collect the GPU timings of Mesa's u_trace. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/applets.h"
#include "cmd/utrace-gather/needs.h"
#include "cmd/utrace-gather/tally.h"
#include "lib/message.h"
#include "lib/outcome.h"
#include "lib/path.h"

#define SET(field) STORE(struct gather_settings, field)

/* clang-format off */
#define SHARED_OPTIONS                                                         \
	{ "results", "DIR", "where the results go, a folder for each trace",   \
	  SET(results), .script = true, .required = true },                    \
	{ "alias", "NAME", "what to call this build of the driver",            \
	  SET(alias), .script = true, .required = true },                      \
	{ "timeout", "SECONDS", "fail a loop that takes longer",               \
	  SET(timeout) },                                                      \
	{ "retries", "N", "how often to repeat a failed loop (0)",             \
	  SET(retries), .max = 1000 },                                         \
	{ "resume", NULL, "keep the loops that are there, and add the rest",   \
	  SET(resume) },                                                       \
	{ "settle", "SECONDS", "how late a GPU fault still counts (0.5)",      \
	  SET(settle) },                                                       \
	{ "fault-pattern", "REGEX", "one more kernel message that is a fault", \
	  SET(fault_patterns) },                                               \
	{ "kmsg", "FILE", "follow this in place of /dev/kmsg", SET(kmsg) },    \
	{ "json", "FILE", "also write the outcome as JSON; - is stdout",       \
	  SET(json) },                                                         \
	{ "quiet", NULL, "print only problems and the summary", SET(quiet) }
/* clang-format on */

static const struct option all_options[] = {
	{ "traces-list", "FILE", "the traces, one to a line", SET(list),
	  .script = true, .required = true },
	{ "traces-dir", "DIR", "the folder that they are in", SET(traces_dir),
	  .script = true, .required = true, .may_be_empty = true },
	{ "launcher", "COMMAND",
	  "what replays the trace that is appended to it", SET(launcher),
	  .script = true, .required = true },
	{ "loops", "N", "how often to replay each", SET(loops), .min = 1,
	  .max = LOOPS_MAX, .script = true, .required = true },
	SHARED_OPTIONS,
	{ 0 },
};

static const struct option one_options[] = {
	{ "name", "NAME", "what to call this workload", SET(name),
	  .required = true },
	{ "loops", "N", "how often to run it (1)", SET(loops), .min = 1,
	  .max = LOOPS_MAX, .script = true },
	SHARED_OPTIONS,
	{ 0 },
};

static const struct usage all_usage = {
	.name = "utrace-gather gather_all",
	.operands = "OPTION...",
	.summary =
		"Replay each trace of a list. The first six options are required.",
	.example =
		"utrace-gather gather_all --traces-list list.txt --traces-dir traces \\\n"
		"      --launcher 'renderdoccmd replay' --loops 5 --results out --alias old",
	.options = all_options,
};

static const struct usage one_usage = {
	.name = "utrace-gather gather",
	.operands = "OPTION... -- COMMAND [ARGUMENT...]",
	.summary =
		"Run one command. --name, --results and --alias are required.",
	.example =
		"utrace-gather gather --name cube --results out --alias old -- vkcube --c 500",
	.options = one_options,
	.takes_command = true,
};

const struct usage utrace_gather_usage = {
	.name = "utrace-gather",
	.operands = "SUBCOMMAND [--help] ...",
	.summary = "Collect the GPU timings of Mesa's u_trace.",
	.example =
		"utrace-gather gather --name cube --results out --alias old -- vkcube --c 500",
	.subcommands =
		(const struct usage *const[]){ &all_usage, &one_usage, NULL },
	.takes_command = true,
};

static int read_list(struct gather *g, const char **operands)
{
	const struct gather_settings *settings = &g->settings;

	if (operands[0])
		return fail_usage("unexpected argument %s; see %s --help",
				  operands[0], all_usage.name);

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
		return fail_usage("no command to run; see %s --help",
				  one_usage.name);
	words_add_all(&g->launcher.argv, operands);
	return words_check(&g->launcher.argv)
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
	return status ? status : launcher_check(&g->launcher);
}

static int prepare(struct gather *g, struct json *json)
{
	const struct gather_settings *settings = &g->settings;
	struct lack lack;

	if (kmsg_open(&g->kmsg, settings->kmsg) ||
	    (g->kmsg.wake_fd >= 0 &&
	     supervisor_watch(&g->sv, g->kmsg.wake_fd)) ||
	    folder_make(g->results, settings->results))
		return STATUS_FAILURE;
	if (access(g->results, W_OK))
		return fail("cannot write to %s: %m", g->results);
	if (!log_is_open(&g->kmsg, &lack))
		lack_warn(&lack);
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
		failed |= results[i].state == TRACE_FAILED;
		if (!g->settings.quiet)
			tally_print_trace(out, g, i, &results[i]);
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

static int gather_main(const struct usage *usage, const char **argv)
{
	struct gather g = { .settings = { .loops = 1, .settle = 0.5 } };
	int status = options_parse(usage, argv, &g.settings);

	if (status == OPTIONS_PROCEED) {
		message_set_quiet(g.settings.quiet);
		status = read_inputs(&g, argv);
		if (!status)
			status = supervise(&g);
	}
	list_free(&g.list);
	launcher_free(&g.launcher);
	faults_free(&g.faults);
	words_free(&g.settings.fault_patterns);
	return status;
}

int utrace_gather_main(const char **argv)
{
	const struct usage *usage = &utrace_gather_usage;
	int status = options_parse(usage, argv, NULL);

	if (status != OPTIONS_PROCEED)
		return status;
	for (size_t i = 0; argv[0] && usage->subcommands[i]; i++)
		if (!strcmp(argv[0], usage_word(usage->subcommands[i])))
			return gather_main(usage->subcommands[i], argv);
	return fail_usage(
		"the first word must be gather_all or gather; see utrace-gather --help");
}
