/* tracy-capture-run: capture one run of a Tracy-instrumented program. */
#include <math.h>
#include <string.h>

#include "cmd/profbox/applets.h"
#include "cmd/tracy-capture-run/read-cmd.h"
#include "cmd/tracy-capture-run/read/range.h"
#include "cmd/tracy-capture-run/record-cmd.h"
#include "cmd/tracy-capture-run/report/outputs.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
#include "lib/base/text.h"
#include "lib/format/pftrace.h"
#include "lib/profile/runs.h"

#define DEFAULT_FOLDER ".tracy"

#define SET(field) STORE(struct tracy_settings, field)

enum {
	REPORT = 1,
	CONVERT = 2,
	REPLAY = 4,
	READING = REPORT | CONVERT | REPLAY,
};

static const struct option options[] = {
	{ "output-dir", "DIR", "folder for the trace (default .tracy)",
	  SET(output_dir), .output_folder = true, .script = true,
	  .may_be_empty = true, .not_in = READING },
	{ "name", "NAME", "name in the trace's file name (default: COMMAND)",
	  SET(name), .script = true, .may_be_empty = true, .not_in = READING },
	{ "port", "N", "TCP port (default: a free one, or 8086 if attaching)",
	  SET(port), .max = UINT16_MAX, .script = true,
	  .not_in = REPORT | CONVERT },
	{ "address", "HOST",
	  "host of the traced program (default " LOOPBACK_ADDRESS ")",
	  SET(address), .script = true, .not_in = READING },
	{ "capture-tool", "FILE",
	  "the tracy-capture to run (default: search PATH)", SET(capture_tool),
	  .script = true, .not_in = REPORT | REPLAY },
	{ "capture-exit-timeout", "SECONDS",
	  "give up on a save that stalls this long (default 10)",
	  SET(exit_timeout), .script = true, .not_in = REPORT },
	{ "timeout", "SECONDS", "stop the command after this long, and save",
	  SET(timeout), .not_in = REPORT | CONVERT },
	{ "backend", "auto|capture|builtin",
	  "recorder (default auto); only builtin has a report", SET(backend),
	  .not_in = READING },
	{ "attach", NULL, "record a program that is already running",
	  SET(attach) },
	{ "no-convert", NULL,
	  "keep only the .tracyrec; write no .tracy from it", SET(no_convert),
	  .not_in = READING },
	{ "runs", "N", "record the command N times (default 1)", SET(runs),
	  .min = 1, .max = RUNS_MAX, .not_in = READING },
	{ "ignore-failure", NULL,
	  "take any exit status of the command for success",
	  SET(ignore_failure), .not_in = READING },
	{ "report", "PATH", "report on a .tracyrec, or a folder of them",
	  SET(report), .mode = REPORT },
	{ "convert", "FILE", "convert a .tracyrec to the file named by -o",
	  SET(convert), .mode = CONVERT },
	{ "to", "FILE", "what --convert writes: .pftrace, .json or .tracy",
	  SET(to), .output = true, .letter = 'o' },
	{ "replay", "FILE", "serve a .tracyrec to Tracy's profiler",
	  SET(replay), .mode = REPLAY },
	{ "range", "FROM:TO",
	  "use only these seconds (2:3) or frames (90f:99f)", SET(output.range),
	  .not_in = REPLAY },
	{ "baseline", "PATH", "compare with this earlier recording or folder",
	  SET(output.baseline), .not_in = CONVERT | REPLAY },
	{ "fail-over", "PERCENT",
	  "exit 3 if over PERCENT slower than the baseline",
	  SET(output.verdict.fail_over), .not_in = CONVERT | REPLAY },
	{ "strict", NULL, "exit 1 if the comparison is inconclusive",
	  SET(output.verdict.strict), .not_in = CONVERT | REPLAY },
	{ "html", "FILE", "also write a flame graph of the zones",
	  SET(output.html), .output = true, .not_in = CONVERT | REPLAY },
	{ "folded", "FILE", "also write folded stacks, as for flamegraph.pl",
	  SET(output.folded), .output = true, .not_in = CONVERT | REPLAY },
	{ "csv", "FILE", "also write the zones as tracy-csvexport does",
	  SET(output.csv), .output = true, .not_in = CONVERT | REPLAY },
	{ "markdown", "FILE",
	  "also write Markdown for a pull request's comment",
	  SET(output.verdict.markdown), .output = true,
	  .not_in = CONVERT | REPLAY },
	{ "json", "FILE", "also write the results as JSON", SET(output.json),
	  .output = true },
	{ "quiet", NULL, "print only problems and the trace's path",
	  SET(quiet) },
	{ 0 },
};

const struct usage tracy_capture_run_usage = {
	.name = "tracy-capture-run",
	.operands = "[OPTION...] [--] COMMAND [ARGUMENT...]",
	.summary = "Capture one run of a Tracy-instrumented program.",
	.example = "tracy-capture-run --name boot --timeout 30 -- ./game",
	.options = options,
	.takes_command = true,
	.default_output = DEFAULT_FOLDER,
};

static int check_conversion(const struct tracy_settings *s)
{
	if (!s->convert != !s->to)
		return fail_usage("--convert and -o go together");
	if (!s->to || ends_with(s->to, PFTRACE_EXTENSION) ||
	    ends_with(s->to, ".json") || ends_with(s->to, ".tracy"))
		return 0;
	if (!means_stdout(s->to))
		return fail_usage(
			"-o takes a name that ends in .pftrace, .json or .tracy, or - for JSON on stdout");
	return means_stdout(s->output.json)
		       ? fail_usage("-o and --json cannot both write to stdout")
		       : 0;
}

static int check_outputs(const struct tracy_settings *s, const char *command)
{
	const struct output_settings *o = &s->output;
	const int on_stdout = outputs_count_stdout(o);

	if (command && options_refuse_stdout(o->json))
		return STATUS_USAGE;
	if (on_stdout > !command)
		return fail_usage(
			command ? "the command has stdout, so give each output a file name"
				: "only one of --json, --html, --folded, --csv and --markdown can write to stdout");
	if (verdict_check_settings(&o->verdict, o->baseline))
		return STATUS_USAGE;
	if ((s->runs > 1 || s->ignore_failure) && s->attach)
		return fail_usage("--%s needs a command, not --attach",
				  s->runs > 1 ? "runs" : "ignore-failure");
	if ((command || s->convert) && (s->runs > 1 || outputs_are_wanted(o)) &&
	    (s->capture_tool || !strcmp(s->backend, "capture")))
		return fail_usage(
			"--runs, --range, --baseline, --html, --folded, --csv and --markdown do not work with tracy-capture; leave out --capture-tool and --backend capture");
	return range_check(o->range);
}

static int check_command_line(const struct tracy_settings *s,
			      const char *command)
{
	const int modes = !!command + s->attach + !!s->report + !!s->convert +
			  !!s->replay;

	if (!modes)
		return fail_usage(
			"no command to run; see tracy-capture-run --help");
	if (command && (s->report || s->convert || s->replay))
		return fail_usage(
			"--report, --convert and --replay take one recording and run nothing, so '%s' is an extra argument",
			command);
	if (modes > 1)
		return fail_usage(
			"give only one of a command, --attach, --report, --convert and --replay");
	if (s->attach && !strcmp(s->backend, "capture"))
		return fail_usage("--attach needs --backend builtin");
	return check_outputs(s, command) || check_conversion(s);
}

int tracy_capture_run_main(const char **argv)
{
	char staged[PATH_MAX];
	struct tracy_settings settings = { .output_dir = staging_default(
						   staged, DEFAULT_FOLDER),
					   .address = LOOPBACK_ADDRESS,
					   .backend = "auto",
					   .runs = 1,
					   .output.verdict.fail_over = NAN,
					   .exit_timeout = 10 };

	const int status =
		options_parse(&tracy_capture_run_usage, argv, &settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (check_command_line(&settings, argv[0]))
		return STATUS_USAGE;
	message_set_quiet(settings.quiet);
	if (argv[0] || settings.attach)
		return tracy_record_cmd(&settings, argv[0] ? argv : NULL);
	return tracy_read_cmd(&settings);
}
