/* gil-trace: parse the command line and choose a backend. */

#include <math.h>
#include <string.h>

#include "cmd/gil-trace/builtin.h"
#include "cmd/gil-trace/file/gilrec.h"
#include "cmd/gil-trace/needs.h"
#include "cmd/gil-trace/report-cmd.h"
#include "cmd/gil-trace/systrace.h"
#include "cmd/gil-trace/top/top.h"
#include "cmd/profbox/applets.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define SET(field) STORE(struct gil_settings, field)

static const struct option options[] = {
	{ "pid", "PID,...", "processes to trace (default: every Python found)",
	  SET(pid_list), .script = true },
	{ "no-children", NULL, "leave out the children that --pid already has",
	  SET(no_children) },
	{ "duration", "SECONDS", "how long to trace (default 0: until stopped)",
	  SET(duration), .min = INT32_MIN, .script = true },
	{ "timeout", "SECONDS", "another name for --duration", SET(duration) },
	{ "top", NULL, "show each thread live; write no file unless asked",
	  SET(top) },
	{ "output", "FILE",
	  "a .json or .pftrace timeline (default: a new .json)", SET(output),
	  .output = true, .sibling = GILREC_EXTENSION, .letter = 'o' },
	{ "no-timeline", NULL, "write no timeline, and no recording beside it",
	  SET(no_timeline) },
	{ "record", "FILE", "the recording (default: beside the timeline)",
	  SET(record), .output = true },
	{ "no-names", NULL, "do not record Python stacks", SET(no_names) },
	{ "backend", "auto|systrace|builtin",
	  "which tracer to use (default auto)", SET(backend) },
	{ "method", "auto|uprobe|breakpoint|futex|sample",
	  "how the built-in tracer works (default auto)", SET(method) },
	{ "report", "FILE...", "report on .gilrec files, or folders of them",
	  SET(reports), .no_siblings = true },
	{ "baseline", "PATH", "compare with this earlier recording or folder",
	  SET(baselines) },
	{ "fail-over", "PERCENT",
	  "exit 3 if over PERCENT slower than the baseline",
	  SET(verdict.fail_over) },
	{ "strict", NULL, "exit 1 if the comparison is inconclusive",
	  SET(verdict.strict) },
	{ "html", "FILE", "also write flame graphs, as a web page", SET(html),
	  .output = true },
	{ "folded", "FILE", "also write the holders' stacks, in microseconds",
	  SET(folded), .output = true },
	{ "markdown", "FILE",
	  "also write Markdown for a pull request's comment",
	  SET(verdict.markdown), .output = true },
	{ "json", "FILE", "also write the report as JSON; - is stdout",
	  SET(json), .output = true },
	{ "quiet", NULL, "print only problems and the report", SET(quiet) },
	{ 0 },
};

const struct usage gil_trace_usage = {
	.name = "gil-trace",
	.operands = "[OPTION...] [-- COMMAND [ARGUMENT...]]",
	.summary = "Show who holds and who waits for CPython's GIL.",
	.example =
		"gil-trace --pid 1234 --duration 10\n"
		"  gil-trace --report new --baseline old    # five recordings in each folder",
	.options = options,
	.takes_command = true,
	.default_output = "gil-trace-*",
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

/* A request that only the built-in backend can meet, or NULL. */
static const char *find_builtin_request(const struct gil_settings *settings)
{
	if (settings->command)
		return "run a command";
	if (settings->method && strcmp(settings->method, "auto") != 0)
		return "take --method";
	if (settings->top)
		return "take --top";
	if (settings->output || settings->no_timeline)
		return "take -o or --no-timeline";
	if (settings->record || settings->folded || settings->html ||
	    settings->verdict.markdown || settings->baselines.count)
		return "take --record, --folded, --html, --markdown or --baseline";
	return settings->no_names ? "take --no-names" : NULL;
}

/* An option that only tracing can use, or NULL. */
static const char *find_tracing_option(const struct gil_settings *settings)
{
	if (settings->pid_list || settings->duration != 0)
		return settings->pid_list ? "pid" : "duration";
	if (settings->top)
		return "top";
	if (settings->method || strcmp(settings->backend, "auto") != 0)
		return settings->method ? "method" : "backend";
	return settings->record	    ? "record"
	       : settings->no_names ? "no-names"
				    : NULL;
}

/* Each output needs a file of its own, and each rank needs its own outputs. */
static int check_outputs(struct gil_settings *settings)
{
	const struct {
		const char *option, **path;
		bool may_be_stdout;
	} outputs[] = {
		{ "-o", &settings->output },
		{ "--record", &settings->record },
		{ "--json", &settings->json, true },
		{ "--folded", &settings->folded, !settings->command },
		{ "--html", &settings->html, !settings->command },
		{ "--markdown", &settings->verdict.markdown,
		  !settings->command },
	};

	if (!settings->reports.count)
		origin_find(&settings->origin);
	for (size_t i = 0; i < LENGTH(outputs); i++) {
		const char *path = *outputs[i].path;
		bool is_shared =
			means_stdout(path) && !outputs[i].may_be_stdout;

		for (size_t j = i + 1; path && j < LENGTH(outputs); j++)
			is_shared |= *outputs[j].path &&
				     !strcmp(path, *outputs[j].path);
		if (is_shared && means_stdout(path) && outputs[i].may_be_stdout)
			return fail_usage(
				"only one of --json, --html, --folded and --markdown can write to stdout");
		if (is_shared)
			return fail_usage("%s needs a file of its own",
					  outputs[i].option);
		if (origin_rename(&settings->origin, outputs[i].path))
			return STATUS_FAILURE;
	}
	return 0;
}

static int check_settings(struct gil_settings *settings)
{
	const char *const *command = settings->command;
	const char *request = find_builtin_request(settings);

	if (command && settings->pid_list)
		return fail_usage("give --pid or a command, not both");
	if (settings->no_children && !settings->pid_list)
		return fail_usage("--no-children needs --pid");
	if (command && !command[0][strspn(command[0], "0123456789,")])
		return fail_usage(
			"%s is not a command; a process goes after --pid",
			command[0]);
	if (command && options_refuse_stdout(settings->json))
		return STATUS_USAGE;
	if (settings->output && settings->no_timeline)
		return fail_usage("-o and --no-timeline exclude each other");
	if (settings->reports.count && find_tracing_option(settings))
		return fail_usage("--%s has no effect with --report",
				  find_tracing_option(settings));
	if (verdict_check_settings(&settings->verdict,
				   settings->baselines.count))
		return STATUS_USAGE;
	if (request && !strcmp(settings->backend, "systrace"))
		return fail_usage("sysTrace cannot %s; use --backend builtin",
				  request);
	if (settings->top && settings->no_names)
		return fail_usage("--top and --no-names exclude each other");
	if (settings->top && top_check_terminal())
		return STATUS_USAGE;
	settings->no_timeline |= settings->top && !settings->output;
	return settings->pid_list
		       ? parse_pids(settings->pid_list, &settings->pids)
		       : 0;
}

static int trace(struct supervisor *sv, const struct gil_settings *settings,
		 struct json *json)
{
	const bool automatic = !strcmp(settings->backend, "auto");
	char tool[PATH_MAX];
	struct problem problem;

	if (json_open(json, settings->json))
		return STATUS_FAILURE;
	if (settings->reports.count)
		return gil_report_cmd(sv, settings, json);
	if (automatic ? find_builtin_request(settings) ||
				!is_root(sv, &problem) ||
				!find_systrace(tool, &problem)
		      : !strcmp(settings->backend, "builtin"))
		return builtin_trace(sv, settings, json);

	int status = systrace_trace(sv, settings, json);

	if (status != SYSTRACE_HAS_NO_INSTANCES)
		return status;
	if (!automatic)
		return fail(
			"No active sysTrace instances; start the program with LD_PRELOAD=libsysTrace.so, or use --backend builtin");
	note("sysTrace has no instances");
	return builtin_trace(sv, settings, json);
}

int gil_trace_main(const char **argv)
{
	struct gil_settings settings = { .backend = "auto",
					 .verdict.fail_over = NAN };
	struct supervisor sv = { 0 };
	struct json json = { 0 };
	int status = options_parse(&gil_trace_usage, argv, &settings);

	/* The operands of --report are recordings, and options may follow them.
	 */
	while (status == OPTIONS_PROCEED && settings.reports.count && argv[0]) {
		strvec_add(&settings.reports, "%s", argv[0]);
		status = options_parse(&gil_trace_usage, argv, &settings);
	}
	if (status != OPTIONS_PROCEED)
		return status;
	settings.command = argv[0] ? argv : NULL;
	message_set_quiet(settings.quiet);
	status = check_settings(&settings);
	if (!status)
		status = check_outputs(&settings);
	if (!status && !(status = supervisor_open(&sv))) {
		status = trace(&sv, &settings, &json);
		json_discard(&json);
		supervisor_close(&sv);
	}
	/*
	 * After a hang-up, failing to print is no error: the timeline is saved.
	 */
	if (sv.stop_signal == SIGHUP && !means_stdout(settings.json))
		clearerr(stdout);
	pids_free(&settings.pids);
	strvec_free(&settings.reports);
	strvec_free(&settings.baselines);
	strvec_free(&settings.origin.paths);
	return status;
}
