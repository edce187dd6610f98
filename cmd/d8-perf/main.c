/* d8-perf: profile d8 or node, with the names of JavaScript functions. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/applets.h"
#include "cmd/d8-perf/cmdline.h"
#include "cmd/d8-perf/dumps.h"
#include "cmd/d8-perf/engine.h"
#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/perf.h"
#include "cmd/d8-perf/summary.h"
#include "lib/message.h"
#include "lib/outcome.h"
#include "lib/path.h"
#include "lib/text.h"

#define SET(field) STORE(struct d8_settings, field)
#define EXTENSION ".perf.data"

static const struct option options[] = {
	{ "perf-data-dir", "DIR", "the output folder (perf_profile_d8_STAMP)",
	  SET(folder), .script = true, .may_be_empty = true },
	{ "timeout", "SECONDS", "stop the program after this long, and save",
	  SET(timeout), .script = true },
	{ "scope-to-mark-measure", NULL,
	  "sample from performance.mark() to measure()", SET(scoped),
	  .script = true },
	{ "skip-pprof", NULL, "do not upload, even where gcertstatus exists",
	  SET(skip_pprof), .script = true },
	{ "perf-prof-annotate-wasm", NULL,
	  "have V8 map WebAssembly to its source", SET(annotate_wasm),
	  .script = true },
	{ "no-interpreted-frames-native-stack", NULL,
	  "leave interpreted functions unnamed", SET(no_interpreted_frames),
	  .script = true },
	{ "freq", "HZ", "samples a second, or max (10000)", SET(freq),
	  .script = true, .may_be_empty = true },
	{ "count", "N", "sample every Nth event instead", SET(count), .min = 1,
	  .max = INT64_MAX, .script = true },
	{ "call-graph", "METHOD", "how perf walks the stack (fp)",
	  SET(call_graph), .script = true },
	{ "clockid", "CLOCK", "the clock of the samples (mono)", SET(clockid),
	  .script = true },
	{ "event", "EVENT", "what to count, from perf list", SET(event),
	  .script = true, .may_be_empty = true },
	{ "raw-samples", NULL, "keep each sample's raw record",
	  SET(raw_samples), .script = true, .ignores_value = true },
	{ "no-inherit", NULL, "do not follow new threads and children",
	  SET(no_inherit), .script = true },
	{ "backend", "auto|perf", "what takes the samples", SET(backend) },
	{ "json", "FILE", "also write the outcome as JSON", SET(json) },
	{ "quiet", NULL, "print only problems and the profile's path",
	  SET(quiet) },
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

struct session {
	struct d8_run run;
	struct engine engine;
	struct summary summary;
	struct json json;
	char perf[PATH_MAX];
	const char *const *command; /* the engine and its arguments */
	char *typed;		    /* the whole command line */
};

static int check_frequency(const struct d8_settings *settings)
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

static int check_command_line(struct session *s, const char **operands)
{
	struct d8_run *run = &s->run;

	s->command = cmdline_split(operands, &run->perf_args);
	if (words_check(&run->perf_args))
		return STATUS_FAILURE;
	if (!s->command[0])
		return fail_usage("no d8 or node to run; see d8-perf --help");
	if (cmdline_traits(run->perf_args.list) & PERF_SETS_OUTPUT)
		return fail_usage(
			"perf has to write one file, of our naming; choose its place with --perf-data-dir");
	if (check_frequency(&run->settings) ||
	    options_refuse_stdout(run->settings.json))
		return STATUS_USAGE;
	return 0;
}

static int make_default_folder(char folder[PATH_MAX], const char *stamp)
{
	char name[80];
	int length = snprintf(name, sizeof name, "perf_profile_d8_%s", stamp);

	for (unsigned n = 2; mkdir(name, 0777) && errno == EEXIST; n++)
		snprintf(name + length, sizeof name - (size_t)length, "-%u", n);
	return folder_make(folder, name);
}

static int name_outputs(struct d8_run *run)
{
	const struct stamp stamp = stamp_now("%Y-%m-%d_%H%M%S");

	if (run->settings.folder
		    ? folder_make(run->folder, run->settings.folder)
		    : make_default_folder(run->folder, stamp.text))
		return STATUS_FAILURE;
	if (path_format(run->stem, "%s/d8_%s", run->folder, stamp.text) ||
	    outfile_create_new(&run->data, run->stem, EXTENSION))
		return STATUS_FAILURE;
	/* It may have gained a number. */
	return path_format(run->stem, "%.*s",
			   (int)(strlen(run->data.path) - strlen(EXTENSION)),
			   run->data.path) ||
	       dumps_choose_folder(run);
}

static int open_control(struct control *control)
{
	if (pipe2(control->command, O_CLOEXEC) ||
	    pipe2(control->ack, O_CLOEXEC))
		return fail("cannot create a pipe: %m");
	return 0;
}

static int prepare(struct session *s)
{
	struct d8_run *run = &s->run;
	struct lack lack;
	int status = engine_probe(&s->engine, &run->sv, s->command[0]);

	if (status)
		return status;
	s->summary.engine = s->engine.is_node ? "node" : "d8";
	if (!find_perf(s->perf, &lack))
		return lack_fail(&lack);
	return name_outputs(run) || json_open(&s->json, run->settings.json) ||
	       open_control(&run->control) ||
	       engine_prepare(&s->engine, run, s->command + 1);
}

static int record(struct session *s)
{
	struct d8_run *run = &s->run;
	struct lack lack;
	int status = perf_record(run, s->perf);
	const char *fault =
		status ? NULL : perfdata_scan(run->data.part, &s->summary.data);

	if (fault && may_sample(&lack))
		status = fail("perf record ended, but %s is %s", run->data.path,
			      fault);
	else if (fault)
		status = lack_fail(&lack);
	if (!status)
		return outfile_commit(&run->data);
	dumps_gather_map(run);
	outfile_abandon(&run->data);
	return status;
}

static int upload(struct session *s)
{
	struct summary *summary = &s->summary;

	if (s->run.settings.skip_pprof || !upload_is_possible() ||
	    supervisor_stopping(&s->run.sv))
		return 0;
	if (upload_profile(&summary->upload, &s->run.sv, summary->jitted.path,
			   s->typed))
		return STATUS_FAILURE;
	if (summary->upload.url[0])
		result("uploaded: %s", summary->upload.url);
	return 0;
}

static int profile(struct session *s)
{
	struct d8_run *run = &s->run;
	struct summary *summary = &s->summary;
	int status = prepare(s);

	if (status)
		return run->sv.stop_signal ? outcome_of_batch(&run->sv, true)
					   : status;
	note("backend: perf (%s)", s->perf);
	summary->recorded = !record(s);
	if (summary->recorded) {
		status = dumps_gather(run, &summary->data, &summary->recovered);
		summary->named = !perf_inject(run, s->perf, &summary->jitted);
	}
	summary_print(summary, run);
	status = !summary->named || upload(s) || status;
	status = outcome_of_workload(&run->sv, &run->workload, !status);
	if (!run->workload.pid)
		return status;
	json_begin(&s->json);
	summary_write_json(&s->json, summary, run);
	return json_finish(&s->json, status);
}

static int supervise(struct session *s)
{
	struct d8_run *run = &s->run;

	if (supervisor_open(&run->sv))
		return STATUS_FAILURE;

	int status = profile(s);

	supervisor_close(&run->sv);
	engine_clean_up(&s->engine);
	json_discard(&s->json);
	outfile_discard(&run->data);
	/* The folders that we named go, if nothing came of the run. */
	if (strcmp(run->jit_folder, run->folder) != 0)
		rmdir(run->jit_folder);
	if (!run->settings.folder)
		rmdir(run->folder);
	return status;
}

int d8_perf_main(const char **argv)
{
	struct session s = {
		.run.settings = { .call_graph = "fp", .clockid = "mono" },
		.typed = words_quote(argv),
	};
	int status =
		s.typed ? options_parse(&d8_perf_usage, argv, &s.run.settings)
			: fail_memory();

	if (status == OPTIONS_PROCEED) {
		message_set_quiet(s.run.settings.quiet);
		status = check_command_line(&s, argv);
		if (!status)
			status = supervise(&s);
	}
	perfdata_free(&s.summary.data);
	words_free(&s.run.perf_args);
	words_free(&s.run.argv);
	free(s.typed);
	return status;
}
