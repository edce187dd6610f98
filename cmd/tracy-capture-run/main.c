/* tracy-capture-run: capture one run of a Tracy-instrumented program. */
#include <string.h>

#include "cmd/applets.h"
#include "cmd/tracy-capture-run/capture.h"
#include "cmd/tracy-capture-run/client.h"
#include "cmd/tracy-capture-run/name.h"
#include "cmd/tracy-capture-run/needs.h"
#include "lib/message.h"
#include "lib/outcome.h"
#include "lib/path.h"

#define SET(field) STORE(struct tracy_settings, field)

static const struct option options[] = {
	{ "output-dir", "DIR", "where the trace goes (.tracy)", SET(output_dir),
	  .script = true, .may_be_empty = true },
	{ "name", "NAME", "for the file STAMP-NAME.tracy (the command's)",
	  SET(name), .script = true, .may_be_empty = true },
	{ "port", "N", "the client's port (0: any free one)", SET(port),
	  .max = UINT16_MAX, .script = true },
	{ "address", "HOST", "the client's address (" CLIENT_ADDRESS ")",
	  SET(address), .script = true },
	{ "capture-tool", "FILE", "the tracy-capture to use", SET(capture_tool),
	  .script = true },
	{ "capture-exit-timeout", "SECONDS",
	  "give up on a save that stalls this long (10)", SET(exit_timeout),
	  .script = true },
	{ "timeout", "SECONDS", "stop the command after this long, and save",
	  SET(timeout) },
	{ "backend", "auto|capture", "what records the trace", SET(backend) },
	{ "json", "FILE", "also write the outcome as JSON", SET(json) },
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

static int check_needs(struct tracy_run *run, char tool[PATH_MAX])
{
	const char *named = run->settings.capture_tool;
	struct lack lack;

	if (named && !program_find_here_first(tool, named))
		return fail("cannot use --capture-tool %s: %m", named);
	if (!named && !find_capture_tool(tool, &lack))
		return lack_fail(&lack);
	if (!strcmp(run->settings.address, CLIENT_ADDRESS) &&
	    !has_loopback(&run->sv, &lack))
		return lack_fail(&lack);
	return 0;
}

static int name_trace(struct tracy_run *run)
{
	const char *name = run->settings.name;
	char folder[PATH_MAX];

	if (!name || !*name)
		name = path_base(run->command.argv[0]);
	return folder_make(folder, run->settings.output_dir) ||
	       path_format(run->stem, "%s/%s-%s", folder[1] ? folder : "",
			   stamp_now("%Y%m%d-%H%M%S").text,
			   trace_name_clean(name).text);
}

static int write_json(struct json *json, const struct tracy_run *run,
		      int outcome)
{
	json_begin(json);
	json_string(json, "backend", "capture");
	json_string(json, "trace", run->saved ? run->trace.path : NULL);
	json_integer(json, "trace_bytes",
		     run->saved ? path_size(run->trace.path) : 0);
	json_string(json, "address", run->settings.address);
	json_integer(json, "port", run->port);
	outcome_write_json(json, run->command.argv, &run->workload);
	return json_finish(json, outcome);
}

static int capture(struct tracy_run *run, const char *const *argv,
		   struct json *json)
{
	char program[PATH_MAX], tool[PATH_MAX], port[32];

	if (!program_find(program, argv[0], NULL))
		return program_fail(argv[0]);

	if (check_needs(run, tool) ||
	    client_choose_port(&run->port, (uint16_t)run->settings.port))
		return STATUS_FAILURE;
	snprintf(port, sizeof port, "TRACY_PORT=%u", run->port);
	run->command = (struct command){
		.argv = argv,
		/* Without the IPv4 setting, localhost would mean ::1. */
		.env = WORDS("TRACY_NO_EXIT=1", "TRACY_ONLY_IPV4=1",
			     "TRACY_ONLY_LOCALHOST=1", port),
		.timeout = run->settings.timeout,
	};
	if (name_trace(run) || json_open(json, run->settings.json))
		return STATUS_FAILURE;

	note("backend: capture (%s)", tool);
	capture_record(run, tool);
	outcome_tidy_up(&run->sv, &run->workload);

	int outcome = outcome_of_workload(&run->sv, &run->workload, run->saved);

	if (run->workload.pid)
		outcome = write_json(json, run, outcome);
	if (run->workload.timed_out)
		note("%s %s", run->workload.name,
		     child_ending(&run->workload).text);
	if (run->saved)
		result("trace: %s", run->trace.path);
	return outcome;
}

int tracy_capture_run_main(const char **argv)
{
	struct tracy_run run = {
		.settings = { .output_dir = ".tracy",
			      .address = CLIENT_ADDRESS,
			      .exit_timeout = 10 },
	};
	struct json json = { 0 };
	int status =
		options_parse(&tracy_capture_run_usage, argv, &run.settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (!argv[0])
		return fail_usage(
			"no command to run; see tracy-capture-run --help");
	if (options_refuse_stdout(run.settings.json))
		return STATUS_USAGE;
	message_set_quiet(run.settings.quiet);
	if (supervisor_open(&run.sv))
		return STATUS_FAILURE;
	status = capture(&run, argv, &json);
	json_discard(&json);
	supervisor_close(&run.sv);
	return status;
}
