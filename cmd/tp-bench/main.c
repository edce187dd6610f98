/* tp-bench: the time and memory that Perfetto's trace processor needs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/applets.h"
#include "cmd/tp-bench/existing.h"
#include "cmd/tp-bench/heap.h"
#include "lib/message.h"
#include "lib/need.h"
#include "lib/outcome.h"
#include "lib/path.h"

#define SET(field) STORE(struct bench_settings, field)

static const struct option options[] = {
	{ "out", "DIR", "Perfetto's build folder", SET(out), .script = true,
	  .required = true },
	{ "result", "DIR", "where the heap profiles go", SET(result),
	  .script = true, .may_be_empty = true },
	{ "result-prefix", "PREFIX", "they are PREFIXmax and PREFIXrest",
	  SET(prefix), .script = true, .may_be_empty = true },
	{ "ftrace-raw", NULL, "load ftrace events into the raw table too",
	  SET(ftrace_raw), .script = true },
	{ "kill-existing", NULL, "first end your Perfetto programs from --out",
	  SET(kill_existing), .script = true },
	{ "verbose", NULL, "show all that the programs print", SET(verbose),
	  .script = true },
	{ "no-heap", NULL, "skip the two heap runs", SET(no_heap) },
	{ "heap-interval", "BYTES",
	  "sample the heap this often (1; 4096 is fast)", SET(heap_interval),
	  .min = 1, .max = UINT32_MAX },
	{ "timeout", "SECONDS", "fail a run that takes longer", SET(timeout) },
	{ "json", "FILE", "also write the figures as JSON; - is stdout",
	  SET(json) },
	{ "quiet", NULL, "print only problems and the report", SET(quiet) },
	{ 0 },
};

const struct usage tp_bench_usage = {
	.name = "tp-bench",
	.operands = "--out DIR [OPTION...] TRACE",
	.summary =
		"Measure the time and memory that Perfetto needs to load a trace.",
	.example =
		"tp-bench --out out/release --result heap --result-prefix new_ a.pftrace",
	.options = options,
};

enum run_kind {
	RUN_HEAP_MAX,
	RUN_HEAP_REST,
	RUN_REGULAR,
	RUN_SORT_ONLY,
	RUN_KINDS,
};

static const struct {
	const char *key, *heading, *suffix;
} kinds[RUN_KINDS] = {
	[RUN_HEAP_MAX] = { "heap_max", "Heap profile dump at max", "max" },
	[RUN_HEAP_REST] = { "heap_rest", "Heap profile dump at resting",
			    "rest" },
	[RUN_REGULAR] = { "regular", "Regular run", NULL },
	[RUN_SORT_ONLY] = { "sort_only", "Only sort run", NULL },
};

struct run {
	bool tried, failed;
	char profile[PATH_MAX]; /* empty if there is to be none */
	struct measurement measured;
};

static int check_inputs(struct bench *bench, const char *trace)
{
	struct stat st;

	if (!realpath(bench->settings.out, bench->out))
		return fail("cannot use --out %s: %m", bench->settings.out);
	if (path_format(bench->shell, "%s/" SHELL_NAME, bench->out))
		return STATUS_FAILURE;
	if (!is_program(bench->shell))
		return fail("cannot run %s: %m", bench->shell);
	if (stat(trace, &st) || access(trace, R_OK))
		return fail("cannot read the trace %s: %m", trace);
	if (!S_ISREG(st.st_mode))
		return fail(
			"the trace %s is not a plain file, which each run could read afresh",
			trace);
	if (bench->settings.json && path_is_same(bench->settings.json, trace))
		return fail("--json would replace the trace");
	/* Recent shells take some relative names for subcommands or URLs. */
	return path_absolute(bench->trace, trace);
}

/* The prefix may bring folders of its own, or be a whole path. */
static int name_profiles(const struct bench_settings *settings,
			 struct run *runs)
{
	const char *prefix = settings->prefix, *name = path_base(prefix);
	bool whole = prefix[0] == '/' || !settings->result[0];
	char wanted[PATH_MAX], folder[PATH_MAX];

	if (path_format(wanted, "%s%s%.*s", whole ? "" : settings->result,
			whole ? "" : "/", (int)(name - prefix), prefix) ||
	    folder_make(folder, wanted))
		return STATUS_FAILURE;
	if (access(folder, W_OK))
		return fail("cannot write to %s: %m", folder);
	for (size_t i = 0; i < RUN_KINDS; i++)
		if (kinds[i].suffix &&
		    path_format(runs[i].profile, "%s/%s%s", folder, name,
				kinds[i].suffix))
			return STATUS_FAILURE;
	return 0;
}

static void warn_of_no_memory(struct bench *bench)
{
	struct lack lack;

	if (has_own_proc(&bench->sv, &lack))
		warning("the shell was gone before its memory could be read");
	else
		lack_warn(&lack);
}

/* MiB under the label MB, to the last digit, as the line has always had it. */
static void print_figures(struct bench *bench,
			  const struct measurement *measured, bool with_memory)
{
	char memory[48] = "";

	if (with_memory && measured->anonymous_bytes < 0) {
		warn_of_no_memory(bench);
	} else if (with_memory) {
		int length =
			snprintf(memory, sizeof memory, ", Memory: %.10f",
				 (double)measured->anonymous_bytes / (1 << 20));

		while (memory[length - 1] == '0' && memory[length - 2] != '.')
			length--;
		memcpy(memory + length, "MB", sizeof "MB");
	}
	report(bench->report, "Time taken: %ss%s", measured->load.seconds_text,
	       memory);
}

static int make_run(struct bench *bench, enum run_kind kind, struct run *run)
{
	struct shell shell = { .sort_only = kind == RUN_SORT_ONLY };

	report(bench->report, "%s", kinds[kind].heading);
	progress("run %d of %d: loading %s", kind + 1, RUN_KINDS,
		 path_base(bench->trace));
	if (kinds[kind].suffix) {
		if (heap_run(bench, kind == RUN_HEAP_MAX, run->profile,
			     &run->measured))
			return STATUS_FAILURE;
		note("profile: %s", run->profile);
		return 0;
	}
	if (shell_finish(&shell, bench, shell_load(&shell, bench)))
		return STATUS_FAILURE;
	run->measured = shell.measured;
	print_figures(bench, &run->measured, kind == RUN_REGULAR);
	return 0;
}

static void write_run(struct json *json, const struct run *run, const char *key)
{
	const struct measurement *measured = &run->measured;

	json_object(json, NULL);
	json_string(json, "kind", key);
	json_string(json, "status",
		    !run->tried	  ? "skipped"
		    : run->failed ? "failed"
				  : "ok");
	if (run->tried && !run->failed) {
		json_number(json, "load_s", measured->load.seconds);
		json_number(json, "wall_s", measured->wall_s);
		json_number(json, "anonymous_bytes",
			    measured->anonymous_bytes < 0
				    ? NAN
				    : (double)measured->anonymous_bytes);
		json_integer(json, "peak_rss_bytes", measured->peak_rss_bytes);
		if (run->profile[0])
			json_string(json, "profile", run->profile);
	}
	json_end(json);
}

static int write_json(struct json *json, const struct bench *bench,
		      const struct run *runs, int outcome)
{
	json_begin(json);
	json_string(json, "shell", bench->shell);
	json_string(json, "trace", bench->trace);
	json_integer(json, "trace_bytes", path_size(bench->trace));
	json_array(json, "runs");
	for (size_t i = 0; i < RUN_KINDS; i++)
		write_run(json, &runs[i], kinds[i].key);
	json_end(json);
	return json_finish(json, outcome);
}

static int make_runs(struct bench *bench, const char *trace, struct json *json)
{
	struct run runs[RUN_KINDS] = { 0 };
	bool failed = false;

	if (check_inputs(bench, trace) ||
	    (heap_is_possible(bench) &&
	     name_profiles(&bench->settings, runs)) ||
	    json_open(json, bench->settings.json) ||
	    (bench->settings.kill_existing && existing_end(bench)))
		return STATUS_FAILURE;
	bench->report = json_report_stream(json);
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		struct run *run = &runs[kind];

		if (bench->trace_refused || supervisor_stopping(&bench->sv))
			break;
		if (kinds[kind].suffix && !run->profile[0])
			continue;
		run->tried = true;
		run->failed = make_run(bench, kind, run);
		failed |= run->failed;
	}
	return write_json(json, bench, runs,
			  outcome_of_batch(&bench->sv, failed));
}

int tp_bench_main(const char **argv)
{
	struct bench bench = { .settings.heap_interval = 1 };
	struct json json = { 0 };
	int status = options_parse(&tp_bench_usage, argv, &bench.settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (!argv[0] || argv[1])
		return fail_usage(
			"give one trace to load; see tp-bench --help");
	message_set_quiet(bench.settings.quiet);
	if (supervisor_open(&bench.sv))
		return STATUS_FAILURE;
	status = make_runs(&bench, argv[0], &json);
	json_discard(&json);
	supervisor_close(&bench.sv);
	return status;
}
