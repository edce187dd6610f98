/* tracy-capture-run: capture one run of a Tracy-instrumented program. */
#include <string.h>

#include "cmd/profbox/applets.h"
#include "cmd/tracy-capture-run/read-cmd.h"
#include "cmd/tracy-capture-run/record-cmd.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define SET(field) STORE(struct tracy_settings, field)

enum {
	REPORT = 1,
	CONVERT = 2,
	REPLAY = 4,
	READING = REPORT | CONVERT | REPLAY,
};

static const struct option options[] = {
	{ "output-dir", "DIR", "folder for the trace (default .tracy)",
	  SET(output_dir), .script = true, .may_be_empty = true,
	  .not_in = READING },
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
	  "tracy-capture or our own recorder (default auto)", SET(backend),
	  .not_in = READING },
	{ "attach", NULL, "record a program that is already running",
	  SET(attach) },
	{ "no-convert", NULL,
	  "keep only the .tracyrec; write no .tracy from it", SET(no_convert),
	  .not_in = READING },
	{ "report", "FILE", "show the top zones and frames of a .tracyrec",
	  SET(report), .mode = REPORT },
	{ "convert", "FILE", "convert a .tracyrec to the file named by -o",
	  SET(convert), .mode = CONVERT },
	{ "to", "FILE", "what --convert writes: .json (Perfetto) or .tracy",
	  SET(to), .letter = 'o' },
	{ "replay", "FILE", "serve a .tracyrec to Tracy's profiler",
	  SET(replay), .mode = REPLAY },
	{ "json", "FILE", "also write the results as JSON", SET(json) },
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
};

static int check_conversion(const struct tracy_settings *s)
{
	if (!s->convert != !s->to)
		return fail_usage("--convert and -o go together");
	if (!s->to || ends_with(s->to, ".json") || ends_with(s->to, ".tracy"))
		return 0;
	if (!means_stdout(s->to))
		return fail_usage(
			"-o takes a name that ends in .json or .tracy, or - for JSON on stdout");
	return means_stdout(s->json)
		       ? fail_usage("-o and --json cannot both write to stdout")
		       : 0;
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
	if (command && options_refuse_stdout(s->json))
		return STATUS_USAGE;
	return check_conversion(s);
}

int tracy_capture_run_main(const char **argv)
{
	struct tracy_settings settings = { .output_dir = ".tracy",
					   .address = LOOPBACK_ADDRESS,
					   .backend = "auto",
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
