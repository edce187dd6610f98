/* d8-perf: profile d8 or node, with the names of JavaScript functions. */
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/record-cmd.h"
#include "cmd/d8-perf/record/backend.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/report-cmd.h"
#include "cmd/profbox/applets.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define SET(field) STORE(struct d8_settings, field)

enum {
	REPORT = 1,
};

static const struct option options[] = {
	{ "perf-data-dir", "DIR", "the output folder (perf_profile_d8_STAMP)",
	  SET(folder), .script = true, .may_be_empty = true },
	{ "timeout", "SECONDS", "stop the program after this long, and save",
	  SET(timeout), .script = true, .not_in = REPORT },
	{ "scope-to-mark-measure", NULL,
	  "sample from performance.mark() to measure()", SET(sampling.scoped),
	  .script = true, .not_in = REPORT },
	{ "skip-pprof", NULL, "do not upload, even where gcertstatus exists",
	  SET(skip_pprof), .script = true },
	{ "perf-prof-annotate-wasm", NULL,
	  "have V8 map WebAssembly to its source", SET(engine.annotate_wasm),
	  .script = true, .not_in = REPORT },
	{ "no-interpreted-frames-native-stack", NULL,
	  "leave interpreted functions unnamed",
	  SET(engine.no_interpreted_frames), .script = true, .not_in = REPORT },
	{ "freq", "HZ", "samples a second, or max (10000; clocks 2000)",
	  SET(sampling.freq), .script = true, .may_be_empty = true,
	  .not_in = REPORT },
	{ "count", "N", "sample every Nth event instead", SET(sampling.count),
	  .min = 1, .max = INT64_MAX, .script = true, .not_in = REPORT },
	{ "call-graph", "METHOD", "how perf walks the stack (fp)",
	  SET(sampling.call_graph), .script = true, .not_in = REPORT },
	{ "clockid", "CLOCK", "the clock of the samples (mono)",
	  SET(sampling.clockid), .script = true, .not_in = REPORT },
	{ "event", "EVENT", "what to count, from perf list",
	  SET(sampling.event), .script = true, .may_be_empty = true,
	  .not_in = REPORT },
	{ "raw-samples", NULL, "keep each sample's raw record",
	  SET(sampling.raw_samples), .script = true, .ignores_value = true,
	  .not_in = REPORT },
	{ "no-inherit", NULL, "do not follow new threads and children",
	  SET(sampling.no_inherit), .script = true, .not_in = REPORT },
	{ "backend", "auto|perf|builtin", "what takes the samples",
	  SET(backend), .not_in = REPORT },
	{ "no-inject", NULL, "skip perf inject, which only perf report needs",
	  SET(no_inject) },
	{ "report", "PATH", "run nothing, and report on an earlier recording",
	  SET(report), .mode = REPORT },
	{ "split-tiers", NULL, "keep the tiers of a function apart",
	  SET(split_tiers) },
	{ "folded", "FILE", "also write folded stacks", SET(output.folded) },
	{ "json", "FILE", "also write the results as JSON", SET(output.json) },
	{ "quiet", NULL, "print only problems and the results' paths",
	  SET(output.quiet) },
	{ 0 },
};

const struct usage d8_perf_usage = {
	.name = "d8-perf",
	.operands = "[OPTION...] [-- PERF-ARGUMENT...] ENGINE [ARGUMENT...]",
	.summary =
		"Profile d8 or node, with the names of JavaScript functions.",
	.example = "d8-perf --timeout 10 node server.js",
	.options = options,
	.takes_command = true,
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
			"perf has to write one file, of our naming; choose its place with --perf-data-dir");
	if (means_stdout(settings->output.folded))
		return fail_usage(
			"--folded needs a file, since stdout belongs to the command");
	if (check_frequency(&settings->sampling) ||
	    options_refuse_stdout(settings->output.json))
		return STATUS_USAGE;
	return backend_check(settings->backend, &settings->sampling);
}

static int check_report(const struct d8_settings *settings, const char *operand)
{
	if (operand)
		return fail_usage(
			"--report takes one path and runs nothing, so '%s' is too much",
			operand);
	if (means_stdout(settings->output.folded) &&
	    means_stdout(settings->output.json))
		return fail_usage(
			"--folded and --json cannot both have stdout");
	return 0;
}

static int run(struct d8_settings *settings, const char **operands,
	       const char *command_line)
{
	struct strvec *perf_args = &settings->sampling.perf_args;
	const char *const *command = perf_args_split(operands, perf_args);
	struct supervisor sv;

	message_set_quiet(settings->output.quiet);
	if (strvec_check(perf_args))
		return STATUS_FAILURE;
	if (settings->report ? check_report(settings, operands[0])
			     : check_recording(settings, command[0]))
		return STATUS_USAGE;
	if (supervisor_open(&sv))
		return STATUS_FAILURE;

	const int status = settings->report ? report_cmd(&sv, settings)
					    : record_cmd(&sv, settings, command,
							 command_line);

	supervisor_close(&sv);
	return status;
}

int d8_perf_main(const char **argv)
{
	struct d8_settings settings = {
		.backend = "auto",
		.sampling = { .call_graph = "fp", .clockid = "mono" },
	};
	char *command_line = argv_quote(argv);
	int status = command_line
			     ? options_parse(&d8_perf_usage, argv, &settings)
			     : fail_memory();

	if (status == OPTIONS_PROCEED)
		status = run(&settings, argv, command_line);
	strvec_free(&settings.sampling.perf_args);
	free(command_line);
	return status;
}
