/*
 * tp-bench measures the time and memory that Perfetto's trace processor needs
 * to load a trace. This file parses the options and calls each stage in turn.
 */
#include <math.h>

#include "cmd/profbox/applets.h"
#include "cmd/tp-bench/export.h"
#include "cmd/tp-bench/figures.h"
#include "cmd/tp-bench/heap-run.h"
#include "cmd/tp-bench/kill-existing.h"
#include "cmd/tp-bench/markdown.h"
#include "cmd/tp-bench/results.h"
#include "cmd/tp-bench/rss-plot.h"
#include "cmd/tp-bench/runs.h"
#include "cmd/tp-bench/tables.h"
#include "cmd/tp-bench/warnings.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

enum {
	DEFAULT_RUNS_WITH_BASELINE = 10,
};

#define SET(field) STORE(struct bench_settings, field)

static const struct option options[] = {
	{ "out", "DIR", "Perfetto build folder to measure", SET(out),
	  .script = true, .required = true },
	{ "result", "DIR", "folder for the heap profiles", SET(result),
	  .output_folder = true, .script = true, .may_be_empty = true },
	{ "result-prefix", "PREFIX",
	  "start the heap profiles' file names with this", SET(prefix),
	  .selects = profile_names_select, .script = true,
	  .may_be_empty = true },
	{ "ftrace-raw", NULL, "also load ftrace events into the raw table",
	  SET(ftrace_raw), .script = true },
	{ "kill-existing", NULL,
	  "first kill your running programs of the --out build",
	  SET(kill_existing), .script = true },
	{ "verbose", NULL, "show the output of Perfetto's programs",
	  SET(verbose), .script = true },
	{ "no-heap", NULL, "skip the two runs that profile the heap",
	  SET(no_heap) },
	{ "heap-interval", "BYTES",
	  "mean bytes between heap samples (default 1)", SET(heap_interval),
	  .min = 1, .max = UINT32_MAX },
	{ "runs", "N", "measured loads (default 1, or 10 with --baseline)",
	  SET(runs), .min = 1, .max = RUNS_MAX },
	{ "warmup", "N", "unmeasured loads (default 0, or 1 with --baseline)",
	  SET(warmup), .max = RUNS_MAX },
	{ "baseline", "DIR", "second build folder to compare --out with",
	  SET(baseline) },
	{ "fail-over", "PERCENT",
	  "exit 3 if time or peak memory grew by over PERCENT",
	  SET(verdict.fail_over) },
	{ "strict", NULL, "exit 1 if the comparison is inconclusive",
	  SET(verdict.strict) },
	{ "timeout", "SECONDS",
	  "fail a run that takes longer (default: no limit)", SET(timeout) },
	{ "json", "FILE", "also write the results as JSON (- for stdout)",
	  SET(json), .output = true },
	{ "csv", "FILE", "also write the results as CSV (- for stdout)",
	  SET(csv), .output = true },
	{ "markdown", "FILE",
	  "also write Markdown for a pull request's comment",
	  SET(verdict.markdown), .output = true },
	{ "quiet", NULL, "print only results and problems, and no plot",
	  SET(quiet) },
	{ 0 },
};

const struct usage tp_bench_usage = {
	.name = "tp-bench",
	.operands = "--out DIR [OPTION...] TRACE...",
	.summary =
		"Measure the time and memory that Perfetto needs to load a trace.",
	.example =
		"tp-bench --out out/new --baseline out/old --no-heap --fail-over 2 a.pftrace",
	.options = options,
};

struct exports {
	struct json json;
	struct outfile csv;
	struct verdict verdict;
};

static int count_exports_to_stdout(const struct bench_settings *settings)
{
	return means_stdout(settings->json) + means_stdout(settings->csv) +
	       means_stdout(settings->verdict.markdown);
}

static FILE *report_stream(const struct bench_settings *settings)
{
	return count_exports_to_stdout(settings) ? stderr : stdout;
}

/* Fill in the defaults that depend on other options, and refuse conflicts. */
static int complete_settings(struct bench_settings *settings,
			     const char *first_trace)
{
	if (!settings->runs)
		settings->runs =
			settings->baseline ? DEFAULT_RUNS_WITH_BASELINE : 1;
	if (settings->warmup < 0)
		settings->warmup = settings->baseline ? 1 : 0;
	if (!first_trace)
		return fail_usage(
			"give one trace to load, or several; see tp-bench --help");
	if (settings->baseline && settings->runs < 2)
		return fail_usage("--baseline needs --runs 2 or more");
	if (verdict_check_settings(&settings->verdict, settings->baseline))
		return STATUS_USAGE;
	if (count_exports_to_stdout(settings) > 1)
		return fail_usage(
			"only one of --json, --csv and --markdown can write to stdout");
	return 0;
}

/* If heap runs are impossible, this warns and leaves the names zeroed. */
static int plan_heap_runs(struct profile_names *names,
			  const struct bench_settings *settings,
			  const struct inputs *inputs)
{
	const char *folder = inputs->builds[BUILD_OUT].folder;
	const char *missing = heap_find_missing_file(folder);

	if (settings->no_heap)
		return 0;
	if (!settings->result || !settings->prefix)
		warning_partial(
			"the heap runs are skipped: they need --result and --result-prefix");
	else if (missing)
		warning_partial("the heap runs are skipped: %s has no %s",
				folder, missing);
	else
		return profile_names_reserve(names, settings->result,
					     settings->prefix, inputs);
	return 0;
}

static int open_exports(struct exports *exports,
			const struct bench_settings *settings)
{
	return json_open(&exports->json, settings->json) ||
	       outfile_offer(&exports->csv, settings->csv) ||
	       verdict_open(&exports->verdict, &settings->verdict);
}

static void warn_of_unread_memory(struct supervisor *sv)
{
	struct problem problem;

	if (has_own_proc(sv, &problem))
		warning_partial(
			"the shell exited before its memory could be read");
	else
		warning_partial("the shell's memory could not be read: %s; %s",
				problem.text, problem.remedy);
}

/* Print what follows the heading of one kind of run. */
static void report_kind(FILE *out, struct supervisor *sv,
			const struct trace_runs *trace, enum run_kind kind)
{
	const struct series *series = &trace->series[kind][BUILD_OUT];

	if (!series->runs.count)
		return;
	if (kind == RUN_REGULAR &&
	    !summarise(trace, kind, BUILD_OUT, METRIC_ANONYMOUS).count)
		warn_of_unread_memory(sv);
	if (is_heap_run(kind))
		note("profile: %s", series->profile.path);
	else
		tables_print_time_taken(out, trace, kind);
}

static void report_trace(FILE *out, const struct measurements *all,
			 const struct trace_runs *trace)
{
	struct strvec warnings = { 0 };

	tables_print_trace(out, TABLE_PLAIN, all, trace);
	rss_plot_print(out, trace);
	warnings_find(&warnings, trace);
	for (size_t i = 0; i < warnings.count; i++)
		warning("%s: %s", path_base(trace->file->path),
			warnings.list[i]);
	strvec_free(&warnings);
	if (trace_failed(trace))
		warning_partial(
			"%s: the report lacks the runs that failed or could not be made",
			trace->file->path);
}

/* Runs can take minutes, so each result is printed as soon as it is known. */
static bool measure_trace(FILE *out, struct runner *runner,
			  struct measurements *all, size_t index)
{
	const struct trace_runs *trace = &all->traces[index];
	bool succeeded = trace->file->is_readable;

	if (all->inputs->trace_count > 1 && trace->file->is_readable) {
		if (index)
			report(out, "%s", "");
		report(out, "Trace: %s", trace->file->path);
	}
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		if (!runs_count(runner, trace, kind) ||
		    supervisor_stopping(runner->sv))
			continue;
		report(out, "%s", run_names[kind].heading);
		succeeded &= !runs_measure(runner, all, index, kind);
		report_kind(out, runner->sv, trace, kind);
	}
	report_trace(out, all, trace);
	return succeeded;
}

/* Returns whether every run succeeded. */
static bool measure_all(struct supervisor *sv,
			const struct bench_settings *settings,
			const struct profile_paths *profiles,
			struct measurements *all)
{
	const struct inputs *inputs = all->inputs;
	FILE *out = report_stream(settings);
	struct runner runner = { .sv = sv,
				 .settings = settings,
				 .profiles = profiles,
				 .verbose_fd = fileno(out) };
	bool succeeded = true;

	all->has_repeats = settings->runs > 1;
	if (settings->json || settings->verdict.markdown)
		for (size_t i = 0; i < inputs->build_count; i++)
			all->versions[i] =
				shell_read_version(sv, inputs->builds[i].shell);
	for (size_t i = 0; i < inputs->trace_count && !supervisor_stopping(sv);
	     i++)
		succeeded &= measure_trace(out, &runner, all, i);
	all->was_stopped = sv->stop_signal != 0;
	if (all->was_stopped)
		warning_partial(
			"stopped by a signal before all runs were made");
	return succeeded;
}

/* Give the verdict, write the exports, and return the exit status. */
static int finish(struct supervisor *sv, FILE *out, struct exports *exports,
		  const struct measurements *all, bool failed)
{
	struct verdict *verdict = &exports->verdict;
	struct json *json = &exports->json;

	json_begin(json);
	if (all->inputs->build_count > 1) {
		figures_add(verdict, all);
		report(out, "%s", "");
		verdict_print(out, verdict);
		verdict_begin_json(json, verdict);
		json_end(json);
	} else {
		json_string(json, "comparison", NULL);
	}
	export_json(json, all);
	if (exports->csv.stream) {
		export_csv(exports->csv.stream, all);
		failed |= outfile_commit(&exports->csv);
	}
	if (verdict->markdown.body)
		markdown_write(verdict->markdown.body, all);
	return json_finish(
		json, verdict_finish(verdict, outcome_of_batch(sv, failed)));
}

static int run_benchmark(struct supervisor *sv,
			 const struct bench_settings *settings,
			 const char *const *paths)
{
	struct inputs inputs = { 0 };
	struct profile_names profiles = { 0 };
	struct measurements all = { 0 };
	struct exports exports = { 0 };
	int status = inputs_check(&inputs, settings, paths) ||
		     plan_heap_runs(&profiles, settings, &inputs) ||
		     measurements_init(&all, &inputs) ||
		     open_exports(&exports, settings) ||
		     (settings->kill_existing &&
		      kill_existing(sv, inputs.builds[BUILD_OUT].folder));

	if (!status) {
		const bool failed =
			!measure_all(sv, settings, profiles.traces, &all);

		status = finish(sv, report_stream(settings), &exports, &all,
				failed);
	}
	json_discard(&exports.json);
	outfile_discard(&exports.csv);
	verdict_close(&exports.verdict);
	measurements_free(&all);
	profile_names_release(&profiles);
	inputs_free(&inputs);
	return status;
}

int tp_bench_main(const char **argv)
{
	struct bench_settings settings = { .heap_interval = 1,
					   .warmup = -1,
					   .verdict.fail_over = NAN };
	struct supervisor sv;
	int status = options_parse(&tp_bench_usage, argv, &settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (complete_settings(&settings, argv[0]))
		return STATUS_USAGE;
	message_set_quiet(settings.quiet);
	if (supervisor_open(&sv))
		return STATUS_FAILURE;
	status = run_benchmark(&sv, &settings, argv);
	supervisor_close(&sv);
	return status;
}
