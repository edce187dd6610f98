/* utrace-gather: collect and compare the GPU timings of Mesa's u_trace. */
#include <string.h>

#include "cmd/profbox/applets.h"
#include "cmd/utrace-gather/compare/compare-cmd.h"
#include "cmd/utrace-gather/compare/details-cmd.h"
#include "cmd/utrace-gather/compare/query.h"
#include "cmd/utrace-gather/gather/gather-cmd.h"
#include "cmd/utrace-gather/loopset.h"
#include "cmd/utrace-gather/trace-list.h"
#include "lib/base/message.h"

#define SET(field) STORE(struct gather_settings, field)

/* clang-format off */
#define SHARED_OPTIONS                                                         \
	{ "results", "DIR", "results folder; each trace gets a subfolder",     \
	  SET(results), .output_folder = true, .script = true,                 \
	  .required = true },                                                  \
	{ "alias", "NAME", "name for this build of the driver",                \
	  SET(alias), .selects = loopset_has_name, .script = true,             \
	  .required = true },                                                  \
	{ "runs", "N", "another name for --loops", SET(loops), .min = 1,       \
	  .max = LOOPS_MAX },                                                  \
	{ "timeout", "SECONDS",                                                \
	  "fail a run that takes longer (default: no limit)",                  \
	  SET(timeout) },                                                      \
	{ "retries", "N", "retries of each failed loop (default 0)",           \
	  SET(retries), .max = 1000 },                                         \
	{ "resume", NULL, "keep finished loops, and run only missing ones",    \
	  SET(resume) },                                                       \
	{ "settle", "SECONDS",                                                 \
	  "watch for GPU faults after a run (default 0.5)",                    \
	  SET(settle) },                                                       \
	{ "fault-pattern", "REGEX",                                            \
	  "extra kernel message that means a GPU fault",                       \
	  SET(fault_patterns) },                                               \
	{ "kmsg", "FILE", "read kernel messages from FILE, not /dev/kmsg",     \
	  SET(kmsg) },                                                         \
	{ "json", "FILE", "write each trace's status as JSON; - is stdout",    \
	  SET(json), .output = true },                                         \
	{ "quiet", NULL, "print only problems and the summary", SET(quiet) }
/* clang-format on */

static const struct option all_options[] = {
	{ "traces-list", "FILE", "file that lists the traces, one per line",
	  SET(list), .script = true, .required = true },
	{ "traces-dir", "DIR", "folder that the listed paths are relative to",
	  SET(traces_dir), .script = true, .required = true,
	  .may_be_empty = true },
	{ "launcher", "COMMAND", "replay command; the trace's path is appended",
	  SET(launcher), .script = true, .required = true },
	{ "loops", "N", "number of replays of each trace", SET(loops), .min = 1,
	  .max = LOOPS_MAX, .script = true, .required = true },
	SHARED_OPTIONS,
	{ 0 },
};

static const struct option one_options[] = {
	{ "name", "NAME", "name for this workload's results", SET(name),
	  .selects = trace_folder_holds, .required = true },
	{ "loops", "N", "number of runs of the command (default 1)", SET(loops),
	  .min = 1, .max = LOOPS_MAX, .script = true },
	SHARED_OPTIONS,
	{ 0 },
};

static const struct usage all_usage = {
	.name = "utrace-gather gather_all",
	.operands = "OPTION...",
	.summary =
		"Replay each listed trace. The first six options in its --help are needed.",
	.example =
		"utrace-gather gather_all --traces-list list.txt --traces-dir traces \\\n"
		"      --launcher 'renderdoccmd replay' --loops 5 --results out --alias old",
	.options = all_options,
};

static const struct usage one_usage = {
	.name = "utrace-gather gather",
	.operands = "OPTION... -- COMMAND [ARGUMENT...]",
	.summary =
		"Time one command. --name, --results and --alias are required.",
	.example =
		"utrace-gather gather --name cube --results out --alias old --runs 5 \\\n"
		"      -- vkcube --c 500",
	.options = one_options,
	.takes_command = true,
};

#undef SET
#define SET(field) STORE(struct compare_settings, field)

/* clang-format off */
#define RESULTS_OPTION                                                         \
	{ "results", "DIR", "results folder that gather wrote",                \
	  SET(results), .script = true, .required = true }
#define EVENT_OPTIONS                                                          \
	{ "event-start", "NAME", "event that starts the timing, as start_render_pass", \
	  SET(start), .script = true, .required = true },                      \
	{ "event-end", "NAME", "end event (default: end_X for start_X)",       \
	  SET(end), .script = true },                                          \
	{ "loops-merged", "BOOL",                                              \
	  "true: use one run's frames as loops (default false)",               \
	  SET(merged), .script = true, .may_be_empty = true },                 \
	{ "filter", "EXPRESSION", "select events, as in 'drawCount > 10'",     \
	  SET(filter), .script = true, .may_be_empty = true },                 \
	{ "json", "FILE", "write the results as JSON; - is stdout",            \
	  SET(json), .output = true }
/* clang-format on */

static const struct option compare_options[] = {
	RESULTS_OPTION,
	{ "alias-a", "NAME", "alias of the baseline driver", SET(aliases[0]),
	  .script = true, .required = true },
	{ "alias-b", "NAME", "alias of the new driver", SET(aliases[1]),
	  .script = true, .required = true },
	{ "baseline", "NAME", "another name for --alias-a", SET(aliases[0]) },
	EVENT_OPTIONS,
	{ "csv", "FILE", "write a tab-separated table of all events", SET(csv),
	  .output = true, .script = true },
	{ "html", "FILE", "write a page that plots the changed events",
	  SET(html), .output = true },
	{ "markdown", "FILE",
	  "also write Markdown for a pull request's comment",
	  SET(verdict.markdown), .output = true },
	{ "all", NULL, "list every event, with its parameters", SET(all) },
	{ "fail-over", "PERCENT", "exit 3 if a workload is over PERCENT slower",
	  SET(verdict.fail_over) },
	{ "strict", NULL, "exit 1 if the comparison is inconclusive",
	  SET(verdict.strict) },
	{ "quiet", NULL, "print only problems and the totals", SET(quiet) },
	{ 0 },
};

static const struct option details_options[] = {
	RESULTS_OPTION,
	{ "trace-name", "NAME", "workload whose events to list",
	  SET(trace_name), .script = true, .required = true },
	{ "alias", "NAME", "alias of the driver build", SET(aliases[0]),
	  .script = true, .required = true },
	EVENT_OPTIONS,
	{ "quiet", NULL, "print only problems", SET(quiet) },
	{ 0 },
};

static const struct usage compare_usage = {
	.name = "utrace-gather compare",
	.operands = "OPTION...",
	.summary =
		"Compare two builds. Needs --results, --baseline, --alias-b, --event-start.",
	.example =
		"utrace-gather compare --results out --baseline old --alias-b new \\\n"
		"      --event-start start_render_pass --html changes.html",
	.options = compare_options,
};

static const struct usage details_usage = {
	.name = "utrace-gather details",
	.operands = "OPTION...",
	.summary =
		"List events. Needs --results, --trace-name, --alias and --event-start.",
	.example =
		"utrace-gather details --results out --trace-name cube --alias old \\\n"
		"      --event-start start_render_pass",
	.options = details_options,
};

const struct usage utrace_gather_usage = {
	.name = "utrace-gather",
	.operands = "SUBCOMMAND [--help] ...",
	.summary = "Collect and compare the GPU timings of Mesa's u_trace.",
	.example =
		"utrace-gather gather --name cube --results out --alias old --runs 5 \\\n"
		"      -- vkcube --c 500",
	.subcommands = (const struct usage *const[]){ &all_usage, &one_usage,
						      &compare_usage,
						      &details_usage, NULL },
	.takes_command = true,
};

int utrace_gather_main(const char **argv)
{
	static int (*const mains[])(const struct usage *, const char **) = {
		gather_main, gather_main, compare_main, details_main
	};
	const struct usage *usage = &utrace_gather_usage;
	const int status = options_parse(usage, argv, NULL);

	if (status != OPTIONS_PROCEED)
		return status;
	for (size_t i = 0; argv[0] && i < LENGTH(mains); i++)
		if (!strcmp(argv[0], usage_word(usage->subcommands[i])))
			return mains[i](usage->subcommands[i], argv);
	return fail_usage(
		"the first word must be gather_all, gather, compare or details; see utrace-gather --help");
}
