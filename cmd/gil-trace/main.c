/* gil-trace: record who holds and who waits for CPython's GIL. */
#include <stdlib.h>
#include <string.h>

#include "cmd/applets.h"
#include "cmd/gil-trace/systrace.h"
#include "lib/json.h"
#include "lib/message.h"
#include "lib/text.h"

#define SET(field) STORE(struct gil_settings, field)

static const struct option options[] = {
	{ "pid", "PID,...",
	  "the processes to trace (all that sysTrace reaches)", SET(pids),
	  .script = true },
	{ "duration", "SECONDS", "how long to trace (0 or less: until stopped)",
	  SET(duration), .min = INT32_MIN, .script = true },
	{ "backend", "auto|systrace", "what does the tracing", SET(backend) },
	{ "json", "FILE", "also write the outcome as JSON; - is stdout",
	  SET(json) },
	{ "quiet", NULL, "print only problems and the result", SET(quiet) },
	{ 0 },
};

const struct usage gil_trace_usage = {
	.name = "gil-trace",
	.operands = "[OPTION...]",
	.summary = "Record who holds and who waits for CPython's GIL.",
	.example = "gil-trace --pid 1234,1235 --duration 10",
	.options = options,
};

struct outcome {
	const char *stopped_by;
	double wall_s;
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

/* The number of targets whose exit we will hear of: all of them, or none. */
static size_t follow_targets(struct gil_run *run, struct child *followed)
{
	const struct pids *targets = &run->targets;
	bool all_visible = true;

	/* sysTrace may know a process that our pid namespace does not. */
	for (size_t i = 0; i < targets->count; i++) {
		if (process_start_time(targets->list[i]) < 0) {
			warning("no process %d is visible from here",
				targets->list[i]);
			all_visible = false;
		}
	}
	for (size_t i = 0; all_visible && i < targets->count; i++)
		all_visible = !child_follow(&run->sv, &followed[i], "target",
					    targets->list[i]);
	return all_visible ? targets->count : 0;
}

static bool all_ended(const struct child *followed, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (followed[i].running)
			return false;
	return count;
}

static struct outcome wait_for_end(struct gil_run *run,
				   const struct child *followed, size_t count)
{
	const double duration = run->settings.duration;
	const int64_t start = clock_now();
	const int64_t deadline =
		duration > 0 ? deadline_in(duration) : NO_DEADLINE;
	const char *cause = NULL;

	if (duration > 0)
		note("tracing for %g s", duration);
	else
		note("tracing until Ctrl-C");
	while (!cause) {
		if (run->sv.stop_signal)
			cause = "signal";
		else if (all_ended(followed, count))
			cause = "exit";
		else if (supervisor_next(&run->sv, deadline).kind ==
			 EVENT_DEADLINE)
			cause = "duration";
	}
	return (struct outcome){ cause, seconds_between(start, clock_now()) };
}

static void print_report(FILE *out, const struct gil_run *run,
			 const struct outcome *outcome)
{
	report(out, "traced for %.1f s; sysTrace writes to " SYSTRACE_FOLDER,
	       outcome->wall_s);
	for (size_t i = 0; i < run->files.count; i++)
		report(out, "trace: %s", run->files.list[i]);
}

static int write_json(struct json *json, const struct gil_run *run,
		      const struct outcome *outcome, int status)
{
	json_begin(json);
	json_string(json, "backend", "systrace");
	json_array(json, "pids");
	for (size_t i = 0; i < run->targets.count; i++)
		json_integer(json, NULL, run->targets.list[i]);
	json_end(json);
	json_number(json, "wall_s", outcome->wall_s);
	json_string(json, "stopped_by", outcome->stopped_by);
	json_strings(json, "files", run->files.list);
	return json_finish(json, status);
}

static int trace(struct gil_run *run, struct child *followed, struct json *json)
{
	struct systrace systrace;

	if (systrace_open(&systrace, run) ||
	    json_open(json, run->settings.json))
		return STATUS_FAILURE;
	note("backend: systrace (%s)", systrace.tool);

	size_t count = follow_targets(run, followed);

	if (systrace_enable(&systrace, run)) {
		systrace_disable(&systrace, run);
		return STATUS_FAILURE;
	}

	const struct outcome outcome = wait_for_end(run, followed, count);
	int status = systrace_disable(&systrace, run);

	if (!status)
		print_report(json_report_stream(json), run, &outcome);
	/* After a hang-up nobody is there to read it, and the trace is saved.
	 */
	if (run->sv.stop_signal == SIGHUP)
		clearerr(stdout);
	return write_json(json, run, &outcome, status);
}

static int supervise(struct gil_run *run)
{
	struct child *followed =
		calloc(run->targets.count + 1, sizeof *followed);
	struct json json = { 0 };

	if (!followed)
		return fail_memory();

	int status = supervisor_open(&run->sv);

	if (!status) {
		status = trace(run, followed, &json);
		json_discard(&json);
		supervisor_close(&run->sv);
	}
	free(followed);
	return status;
}

int gil_trace_main(const char **argv)
{
	struct gil_run run = { 0 };
	int status = options_parse(&gil_trace_usage, argv, &run.settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (argv[0])
		return fail_usage(
			"unexpected argument %s; see gil-trace --help",
			argv[0]);
	message_set_quiet(run.settings.quiet);
	status = run.settings.pids ? parse_pids(run.settings.pids, &run.targets)
				   : 0;
	if (!status)
		status = supervise(&run);
	pids_free(&run.targets);
	words_free(&run.files);
	return status;
}
