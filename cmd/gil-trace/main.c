/* gil-trace: show who holds and who waits for CPython's GIL. */

#include <string.h>

#include "cmd/gil-trace/needs.h"
#include "cmd/gil-trace/settings.h"
#include "cmd/profbox/applets.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

#define SET(field) STORE(struct gil_settings, field)

static const struct option options[] = {
	{ "pid", "PID,...", "the processes to trace (all that we may)",
	  SET(pids), .script = true },
	{ "duration", "SECONDS", "how long to trace (0 or less: until stopped)",
	  SET(duration), .min = INT32_MIN, .script = true },
	{ "timeout", "SECONDS", "the same", SET(duration) },
	{ "output", "FILE", "the timeline (gil-trace-STAMP.json)", SET(output),
	  .letter = 'o' },
	{ "no-timeline", NULL, "only report", SET(no_timeline) },
	{ "no-names", NULL, "do not look for the holder's function",
	  SET(no_names) },
	{ "backend", "auto|systrace|builtin", "what does the tracing",
	  SET(backend) },
	{ "method", "auto|uprobe|breakpoint|sample",
	  "how the built-in one does it; sample estimates", SET(method) },
	{ "json", "FILE", "also write the report as JSON; - is stdout",
	  SET(json) },
	{ "quiet", NULL, "print only problems and the report", SET(quiet) },
	{ 0 },
};

const struct usage gil_trace_usage = {
	.name = "gil-trace",
	.operands = "[OPTION...] [-- COMMAND [ARGUMENT...]]",
	.summary = "Show who holds and who waits for CPython's GIL.",
	.example = "gil-trace --pid 1234 --duration 10",
	.options = options,
	.takes_command = true,
};

static int parse_pids(const char *text, struct pids *pids)
{
	const char *next = text;
	uint64_t pid;

	while (*(next += strspn(next, ", \t\r\n"))) {
		if (!scan_number(&next, PID_LIMIT, &pid) || !pid ||
		    !strchr(", \t\r\n", *next))
			break;
		if (!pids_contain(pids, (pid_t)pid) &&
		    !pids_add(pids, (pid_t)pid))
			return fail_memory();
		if (!next[strspn(next, ", \t\r\n")])
			return 0;
	}
	return fail_usage(
		"--pid takes process ids with commas between them, not '%s'",
		text);
}

void run_begin_json(struct gil_run *run, const char *backend)
{
	struct json *json = &run->json;

	json_begin(json);
	json_string(json, "backend", backend);
	json_array(json, "pids");
	for (size_t i = 0; i < run->targets.count; i++)
		json_integer(json, NULL, run->targets.list[i]);
	json_end(json);
	json_number(json, "wall_s", run->wall_s);
	json_string(json, "stopped_by", run->stopped_by);
	json_strings(json, "files", run->files.list);
}

/* What was asked for that sysTrace cannot do, or NULL. */
static const char *find_builtin_request(const struct gil_run *run)
{
	const struct gil_settings *settings = &run->settings;

	if (run->command)
		return "run a command";
	if (settings->method && strcmp(settings->method, "auto") != 0)
		return "take --method";
	if (settings->output || settings->no_timeline)
		return "take -o or --no-timeline";
	return settings->no_names ? "take --no-names" : NULL;
}

static int check_settings(struct gil_run *run)
{
	const struct gil_settings *settings = &run->settings;
	const char *request = find_builtin_request(run);

	if (run->command && settings->pids)
		return fail_usage("give --pid or a command, not both");
	if (run->command &&
	    !run->command[0][strspn(run->command[0], "0123456789,")])
		return fail_usage(
			"%s is no command; a process goes after --pid",
			run->command[0]);
	if (run->command && options_refuse_stdout(settings->json))
		return STATUS_USAGE;
	if (settings->output && settings->no_timeline)
		return fail_usage("-o and --no-timeline exclude each other");
	if (settings->output &&
	    (!strcmp(settings->output, "-") ||
	     (settings->json && !strcmp(settings->output, settings->json))))
		return fail_usage("-o needs a file of its own");
	if (request && !strcmp(settings->backend, "systrace"))
		return fail_usage("sysTrace cannot %s; use --backend builtin",
				  request);
	return settings->pids ? parse_pids(settings->pids, &run->targets) : 0;
}

static int trace(struct gil_run *run)
{
	const char *backend = run->settings.backend;
	const bool automatic = !strcmp(backend, "auto");
	char tool[PATH_MAX];
	struct problem problem;

	if (json_open(&run->json, run->settings.json))
		return STATUS_FAILURE;
	if (automatic ? find_builtin_request(run) ||
				!is_root(&run->sv, &problem) ||
				!find_systrace(tool, &problem)
		      : !strcmp(backend, "builtin"))
		return builtin_trace(run);

	int status = systrace_trace(run);

	if (status != SYSTRACE_HAS_NO_INSTANCES)
		return status;
	if (!automatic)
		return fail(
			"No active sysTrace instances; start the program with LD_PRELOAD=libsysTrace.so, or use --backend builtin");
	note("sysTrace has no instances");
	return builtin_trace(run);
}

int gil_trace_main(const char **argv)
{
	struct gil_run run = { .settings.backend = "auto" };
	int status = options_parse(&gil_trace_usage, argv, &run.settings);

	if (status != OPTIONS_PROCEED)
		return status;
	run.command = argv[0] ? argv : NULL;
	message_set_quiet(run.settings.quiet);
	status = check_settings(&run);
	if (!status && !(status = supervisor_open(&run.sv))) {
		status = trace(&run);
		json_discard(&run.json);
		supervisor_close(&run.sv);
	}
	/* After a hang-up nobody is there to read, and the trace is saved. */
	if (run.sv.stop_signal == SIGHUP &&
	    !(run.settings.json && !strcmp(run.settings.json, "-")))
		clearerr(stdout);
	pids_free(&run.targets);
	strvec_free(&run.files);
	return status;
}
