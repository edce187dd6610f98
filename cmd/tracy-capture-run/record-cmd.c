/* One recording, from the choice of a backend to the closing line. */
#include <string.h>
#include <unistd.h>

#include "cmd/tracy-capture-run/needs.h"
#include "cmd/tracy-capture-run/record/capture.h"
#include "cmd/tracy-capture-run/record/recorder.h"
#include "cmd/tracy-capture-run/steps.h"
#include "cmd/tracy-capture-run/wire/connect.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* The tool is left empty for the built-in recorder. */
static int choose_backend(struct tracy_run *run, char tool[PATH_MAX])
{
	const struct tracy_settings *s = &run->settings;
	struct problem problem;

	if (!s->attach && strcmp(s->backend, "builtin") != 0) {
		if (find_capture_tool(tool, s->capture_tool, &problem))
			return 0;
		if (s->capture_tool || !strcmp(s->backend, "capture"))
			return problem_fail(&problem);
	}
	tool[0] = '\0';
	if (check_named_tool(s->capture_tool))
		return STATUS_FAILURE;
	return link_open(&(struct link){ 0 }, &run->sv, s->address, 0);
}

static int prepare(struct tracy_run *run)
{
	const struct tracy_settings *s = &run->settings;
	struct problem problem;

	if (!strcmp(s->address, CLIENT_ADDRESS) &&
	    !has_loopback(&run->sv, &problem))
		return problem_fail(&problem);
	if (s->attach)
		run->port = s->port ? (uint16_t)s->port : USUAL_PORT;
	else if (client_choose_port(&run->port, (uint16_t)s->port))
		return STATUS_FAILURE;
	run->stamp = stamp_now("%Y%m%d-%H%M%S");
	if (folder_make(run->folder, s->output_dir))
		return STATUS_FAILURE;
	if (access(run->folder, W_OK))
		return fail("cannot write to %s: %m", run->folder);
	return json_open(&run->json, s->json);
}

/* Empties the tool if it turns out to be the built-in recorder after all. */
static int record(struct tracy_run *run, char tool[PATH_MAX])
{
	if (*tool) {
		note("backend: capture (%s)", tool);
		if (capture_record(run, tool) != CAPTURE_HANDS_OVER)
			return !run->traces.count;
		*tool = '\0';
	}
	note("backend: builtin");
	return recorder_record(run);
}

/* The trace is what counts, so a report that fails is no failure of the run. */
static void describe_traces(struct tracy_run *run, bool are_ours)
{
	struct json *json = &run->json;
	FILE *out = run->settings.quiet	   ? NULL
		    : run->settings.attach ? json_report_stream(json)
					   : stderr;
	const bool needs_reading = out || json->out || run->may_be_partial;

	json_array(json, "traces");
	for (size_t i = 0; i < run->traces.count; i++) {
		const char *path = run->traces.list[i];

		json_object(json, NULL);
		json_string(json, "trace", path);
		json_integer(json, "trace_bytes", path_size(path));
		if (!are_ours || run->in_a_hurry || !needs_reading ||
		    report_on(run, path, out))
			json_string(json, "report", NULL);
		json_end(json);
	}
	json_end(json);
}

static int conclude(struct tracy_run *run, bool is_builtin, int outcome)
{
	const size_t count = run->traces.count;
	const char *last = count ? run->traces.list[count - 1] : NULL;
	struct json *json = &run->json;

	json_begin(json);
	json_string(json, "backend", is_builtin ? "builtin" : "capture");
	json_string(json, "trace", last);
	json_integer(json, "trace_bytes", last ? path_size(last) : 0);
	json_string(json, "address", run->settings.address);
	json_integer(json, "port", run->port);
	if (run->workload.pid)
		json_workload(json, outcome_summarize(run->command.argv,
						      &run->workload));
	describe_traces(run, is_builtin);
	outcome = json_finish(json, outcome);
	if (run->workload.timed_out)
		note("%s %s", run->workload.name,
		     child_ending(&run->workload).text);
	for (size_t i = 0; i < count; i++)
		result("trace: %s", run->traces.list[i]);
	return outcome;
}

int tracy_record(struct tracy_run *run, const char *const *command)
{
	char program[PATH_MAX], tool[PATH_MAX], port[32];

	if (command && !program_find(program, command[0], NULL))
		return program_fail(command[0]);

	int status = choose_backend(run, tool);

	if (status || (status = prepare(run)))
		return status;
	snprintf(port, sizeof port, "TRACY_PORT=%u", run->port);
	run->command = (struct command){
		.takes_descriptors = true,
		.argv = command,
		/* Without the IPv4 setting, localhost would mean ::1. */
		.env = STRINGS("TRACY_NO_EXIT=1", "TRACY_ONLY_IPV4=1",
			       "TRACY_ONLY_LOCALHOST=1", port),
		.timeout = run->settings.timeout,
	};
	status = record(run, tool);
	if (!command)
		return conclude(run, true, status);
	if (run->traces.count)
		programs_warn(&run->programs);
	outcome_tidy_up(&run->sv, &run->workload);
	status = outcome_of_workload(&run->sv, &run->workload, !status);
	return run->workload.pid ? conclude(run, !*tool, status) : status;
}
