/* d8-perf: profile d8 or node, with the names of JavaScript functions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/attach-cmd.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/record-cmd.h"
#include "cmd/d8-perf/record/backend.h"
#include "cmd/d8-perf/record/output-folder.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/report-cmd.h"
#include "cmd/d8-perf/report/results.h"
#include "cmd/profbox/applets.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

#define SET(field) STORE(struct d8_settings, field)

enum {
	REPORT = 1,
	ATTACH = 2,
};

static const struct option options[] = {
	{ "perf-data-dir", "DIR",
	  "output folder (default perf_profile_d8_DATE)", SET(folder),
	  .output_folder = true, .script = true, .may_be_empty = true },
	{ "timeout", "SECONDS", "report after this long; a command is stopped",
	  SET(timeout), .script = true, .not_in = REPORT },
	{ "scope-to-mark-measure", NULL,
	  "sample from performance.mark() to measure() only",
	  SET(sampling.scoped), .script = true, .not_in = REPORT | ATTACH },
	{ "skip-pprof", NULL, "never upload the profile with Google's pprof",
	  SET(skip_pprof), .script = true },
	{ "perf-prof-annotate-wasm", NULL,
	  "make V8 record WebAssembly source lines", SET(engine.annotate_wasm),
	  .script = true, .not_in = REPORT | ATTACH },
	{ "no-interpreted-frames-native-stack", NULL,
	  "do not make V8 name interpreted functions",
	  SET(engine.no_interpreted_frames), .script = true,
	  .not_in = REPORT | ATTACH },
	{ "freq", "HZ", "Hz, or 'max' (default 10000; 2000 with cpu-clock)",
	  SET(sampling.freq), .script = true, .may_be_empty = true,
	  .not_in = REPORT },
	{ "count", "N", "sample every Nth event, in place of --freq",
	  SET(sampling.count), .min = 1, .max = INT64_MAX, .script = true,
	  .not_in = REPORT },
	{ "call-graph", "METHOD", "how perf unwinds stacks (default fp)",
	  SET(sampling.call_graph), .script = true, .not_in = REPORT | ATTACH },
	{ "clockid", "CLOCK", "clock that timestamps samples (default mono)",
	  SET(sampling.clockid), .script = true, .not_in = REPORT | ATTACH },
	{ "event", "EVENT", "perf event (default: cycles, else cpu-clock)",
	  SET(sampling.event), .script = true, .may_be_empty = true,
	  .not_in = REPORT },
	{ "raw-samples", NULL, "make perf keep each sample's raw data",
	  SET(sampling.raw_samples), .script = true, .ignores_value = true,
	  .not_in = REPORT | ATTACH },
	{ "no-inherit", NULL, "do not sample new threads and child processes",
	  SET(sampling.no_inherit), .script = true, .not_in = REPORT | ATTACH },
	{ "backend", "auto|perf|builtin|engine",
	  "sampler to use (default auto: the first that works)", SET(backend),
	  .not_in = REPORT },
	{ "no-inject", NULL, "skip perf inject, which only perf report needs",
	  SET(no_inject) },
	{ "runs", "N", "record the program N times (default 1)", SET(runs),
	  .min = 1, .max = RUNS_MAX, .not_in = REPORT | ATTACH },
	{ "ignore-failure", NULL,
	  "take any exit status of the command for success",
	  SET(ignore_failure), .not_in = REPORT | ATTACH },
	{ "pid", "PID", "profile this running node, and leave it running",
	  SET(attach.pid), .min = 1, .max = PID_LIMIT, .mode = ATTACH,
	  .not_in = REPORT },
	{ "inspect-port", "PORT",
	  "its inspector's port (default: as in its options)", SET(attach.port),
	  .min = 1, .max = UINT16_MAX },
	{ "no-listener-check", NULL, "assume that it has no SIGUSR1 listener",
	  SET(attach.no_listener_check) },
	{ "report", "PATH", "run nothing; read a recording or a profile file",
	  SET(report), .mode = REPORT },
	{ "baseline", "PATH", "compare with this earlier recording or folder",
	  SET(baseline) },
	{ "fail-over", "PERCENT",
	  "exit 3 if over PERCENT slower than the baseline",
	  SET(output.verdict.fail_over) },
	{ "strict", NULL, "exit 1 if the comparison is inconclusive",
	  SET(output.verdict.strict) },
	{ "thread", "THREAD",
	  "report on this thread only: a name, an id or main",
	  SET(output.threads) },
	{ "split-tiers", NULL, "list a function once for each JIT tier",
	  SET(split_tiers) },
	{ "no-source-maps", NULL,
	  "show generated code, not its original source",
	  SET(output.no_source_maps) },
	{ "html", "FILE", "flame graph page (default: in the output folder)",
	  SET(output.html), .output = true },
	{ "folded", "FILE", "also write folded stacks, as for flamegraph.pl",
	  SET(output.folded), .output = true },
	{ "markdown", "FILE",
	  "also write Markdown for a pull request's comment",
	  SET(output.verdict.markdown), .output = true },
	{ "json", "FILE", "also write the results as JSON", SET(output.json),
	  .output = true },
	{ "quiet", NULL, "print only warnings, errors and result paths",
	  SET(output.quiet) },
	{ 0 },
};

const struct usage d8_perf_usage = {
	.name = "d8-perf",
	.operands = "[OPTION...] [-- PERF-ARGUMENT...] COMMAND [ARGUMENT...]",
	.summary =
		"Profile d8 or node, with the names of JavaScript functions.",
	.example = "d8-perf --timeout 10 node server.js",
	.options = options,
	.takes_command = true,
	.default_output = OUTPUT_FOLDER_PREFIX "*",
};

static int check_frequency(const struct sampling_settings *settings)
{
	const char *rest = settings->freq;
	uint64_t hertz;

	if (!rest || !*rest)
		return 0;
	if (settings->count)
		return fail_usage("--freq and --count exclude each other");
	if (!strcmp(rest, "max") ||
	    (scan_number(&rest, INT32_MAX, &hertz) && hertz && !*rest))
		return 0;
	return fail_usage(
		"--freq takes a number of samples a second, or max, not '%s'",
		settings->freq);
}

static int check_recording(const struct d8_settings *settings,
			   const char *engine)
{
	if (!engine)
		return fail_usage("no d8 or node to run; see d8-perf --help");
	if (perf_args_traits(settings->sampling.perf_args.list) &
	    PERF_SETS_OUTPUT)
		return fail_usage(
			"perf options that rename or split its output cannot be used; choose the output folder with --perf-data-dir");
	if (options_refuse_stdout(settings->output.json))
		return STATUS_USAGE;
	if (results_count_stdout(&settings->output))
		return fail_usage(
			"stdout belongs to the command, so each output needs a file");
	if (check_frequency(&settings->sampling))
		return STATUS_USAGE;
	return backend_check(settings);
}

/* With --report or --pid there is no command, so stdout is free. */
static int check_without_command(const struct d8_settings *settings,
				 const char *operand)
{
	if (operand)
		return fail_usage("--%s and runs nothing, so remove '%s'",
				  settings->report ? "report takes one path"
						   : "pid takes one process",
				  operand);
	if (!strcmp(settings->backend, "perf"))
		return fail_usage(
			"--pid does not use perf; choose --backend builtin or engine");
	if (settings->attach.pid && !strcmp(settings->backend, "engine") &&
	    (settings->sampling.event || settings->sampling.count))
		return fail_usage(
			"--event and --count need the built-in sampler");
	if (results_count_stdout(&settings->output) > 1)
		return fail_usage(
			"only one of --json, --html, --folded and --markdown can write to stdout");
	return check_frequency(&settings->sampling);
}

static int run(struct d8_settings *settings, const char **operands,
	       const char *command_line)
{
	struct strvec *perf_args = &settings->sampling.perf_args;
	const char *const *command = perf_args_split(operands, perf_args);
	struct supervisor sv;

	settings->output.is_fresh = !settings->report;
	message_set_quiet(settings->output.quiet);
	if (strvec_check(perf_args))
		return STATUS_FAILURE;
	if (verdict_check_settings(&settings->output.verdict,
				   settings->baseline))
		return STATUS_USAGE;
	if (!settings->attach.pid &&
	    (settings->attach.port || settings->attach.no_listener_check))
		return fail_usage(
			"--inspect-port and --no-listener-check need --pid");
	if (settings->report || settings->attach.pid
		    ? check_without_command(settings, operands[0])
		    : check_recording(settings, command[0]))
		return STATUS_USAGE;
	if (supervisor_open(&sv))
		return STATUS_FAILURE;

	const int status =
		settings->report ? report_cmd(&sv, settings)
		: settings->attach.pid
			? attach_cmd(&sv, settings)
			: record_cmd(&sv, settings, command, command_line);

	supervisor_close(&sv);
	return status;
}

int d8_perf_main(const char **argv)
{
	struct d8_settings settings = {
		.backend = "auto",
		.runs = 1,
		.output.verdict.fail_over = NAN,
		.sampling = { .call_graph = "fp", .clockid = "mono" },
	};
	char *command_line = argv_quote(argv);
	int status = command_line
			     ? options_parse(&d8_perf_usage, argv, &settings)
			     : fail_memory();

	if (status == OPTIONS_PROCEED)
		status = run(&settings, argv, command_line);
	strvec_free(&settings.sampling.perf_args);
	strvec_free(&settings.output.threads);
	free(command_line);
	return status;
}
