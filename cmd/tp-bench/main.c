/* tp-bench: the time and memory that Perfetto's trace processor needs. */
#include "cmd/applets.h"
#include "cmd/tp-bench/export.h"
#include "cmd/tp-bench/inputs.h"
#include "cmd/tp-bench/kill-existing.h"
#include "cmd/tp-bench/results.h"
#include "cmd/tp-bench/runs.h"
#include "cmd/tp-bench/shell.h"
#include "cmd/tp-bench/tables.h"
#include "cmd/tp-bench/warnings.h"
#include "lib/message.h"
#include "lib/outcome.h"
#include "lib/path.h"

enum {
	RUNS_FOR_A_VERDICT = 10,
};

/* 1.1 over 1 comes to a little more than 10%. */
#define ROUNDING_ERROR 1e-9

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
	{ "runs", "N", "how often to measure each load (1; 10 to compare)",
	  SET(runs), .min = 1, .max = RUNS_MAX },
	{ "warmup", "N", "loads before those (0; 1 to compare)", SET(warmup),
	  .max = RUNS_MAX },
	{ "baseline", "DIR", "another build folder, to compare with",
	  SET(baseline) },
	{ "fail-over", "PERCENT",
	  "exit 3 if time or peak memory is that much worse", SET(fail_over) },
	{ "timeout", "SECONDS", "fail a run that takes longer", SET(timeout) },
	{ "json", "FILE", "also write the figures as JSON; - is stdout",
	  SET(json) },
	{ "csv", "FILE", "or as a table", SET(csv) },
	{ "markdown", "FILE", "or as Markdown", SET(markdown) },
	{ "quiet", NULL, "print only problems and the figures, with no plot",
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
	struct outfile csv, markdown;
};

static int count_takers_of_stdout(const struct bench_settings *s)
{
	return means_stdout(s->json) + means_stdout(s->csv) +
	       means_stdout(s->markdown);
}

static int settle_options(struct bench_settings *s, const char *trace)
{
	if (!s->runs)
		s->runs = s->baseline ? RUNS_FOR_A_VERDICT : 1;
	if (s->warmup < 0)
		s->warmup = !!s->baseline;
	if (!trace)
		return fail_usage(
			"give one trace to load, or several; see tp-bench --help");
	if (s->baseline && s->runs < 2)
		return fail_usage("--baseline needs --runs 2 or more");
	if (s->fail_over >= 0 && !s->baseline)
		return fail_usage("--fail-over needs a --baseline");
	if (count_takers_of_stdout(s) > 1)
		return fail_usage(
			"only one of --json, --csv and --markdown can have stdout");
	return 0;
}

static int try_trace(struct bench *bench, struct trial *trial,
		     struct pace *pace)
{
	struct words doubts = { 0 };

	if (bench->trial_count > 1 && !trial->refused) {
		if (trial > bench->trials)
			report(bench->report, "%s", "");
		report(bench->report, "Trace: %s", trial->trace);
	}

	const int status = runs_make(bench, trial, pace);

	trial_print(bench->report, bench, trial);
	doubts_find(&doubts, trial);
	for (size_t i = 0; i < doubts.count; i++)
		warning("%s: %s", path_base(trial->trace), doubts.list[i]);
	words_free(&doubts);
	if (trial_failed(trial))
		warning_partial(
			"%s: the report lacks the runs that failed or could not be made",
			trial->trace);
	return status;
}

static bool is_figure_over(const struct bench *bench, const struct trial *trial,
			   enum run_kind kind, enum figure figure)
{
	const struct contrast c =
		contrast(trial, kind, figure, bench->trial_count);
	const double percent = 100 * (c.ratio.value - 1),
		     limit = bench->settings.fail_over;
	const char *name = path_base(trial->trace);

	if (c.judgement == JUDGED_UNKNOWN || percent <= limit + ROUNDING_ERROR)
		return false;
	if (c.judgement == JUDGED_WORSE)
		fail("%s, %s: %s is %.1f%% worse, which is over %g%%", name,
		     run_names[kind].key, figure_names[figure].key, percent,
		     limit);
	else if (c.ratio.low <= 1)
		warning("%s, %s: %s is %.1f%% higher, but too noisy for --fail-over to tell; try more --runs",
			name, run_names[kind].key, figure_names[figure].key,
			percent);
	return c.judgement == JUDGED_WORSE;
}

static bool is_over(const struct bench *bench, const struct trial *trial)
{
	static const uint8_t figures[] = { FIGURE_LOAD, FIGURE_WALL,
					   FIGURE_PEAK };
	bool any = false;

	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++)
		for (size_t i = 0; i < LENGTH(figures); i++)
			any |= is_figure_over(bench, trial, kind, figures[i]);
	return any;
}

static int save(const struct bench *bench, struct outfile *file,
		void (*write)(FILE *, const struct bench *))
{
	if (!file->stream)
		return 0;
	write(file->stream, bench);
	return outfile_commit(file);
}

static int run_bench(struct bench *bench, const char *const *traces,
		     struct exports *exports)
{
	const struct bench_settings *settings = &bench->settings;
	struct pace pace = { 0 };
	bool failed = false, over = false;

	if (inputs_check(bench, traces) ||
	    json_open(&exports->json, settings->json) ||
	    outfile_offer(&exports->csv, settings->csv) ||
	    outfile_offer(&exports->markdown, settings->markdown) ||
	    (settings->kill_existing && existing_end(bench)))
		return STATUS_FAILURE;
	bench->report = count_takers_of_stdout(settings) ? stderr : stdout;
	for (size_t i = 0;
	     i < bench->build_count && (settings->json || settings->markdown);
	     i++)
		shell_ask_version(bench, &bench->builds[i]);
	for (size_t i = 0;
	     i < bench->trial_count && !supervisor_stopping(&bench->sv); i++)
		failed |= try_trace(bench, &bench->trials[i], &pace);
	for (size_t i = 0; i < bench->trial_count && settings->fail_over >= 0;
	     i++)
		over |= is_over(bench, &bench->trials[i]);
	if (bench->sv.stop_signal)
		warning_partial(
			"stopped by a signal before all runs were made");
	failed |= save(bench, &exports->csv, export_csv);
	failed |= save(bench, &exports->markdown, tables_write_markdown);
	json_begin(&exports->json);
	export_json(&exports->json, bench);

	const int outcome = outcome_of_batch(&bench->sv, failed);

	return json_finish(&exports->json,
			   over && !outcome ? STATUS_OVER : outcome);
}

int tp_bench_main(const char **argv)
{
	struct bench bench = { .settings = { .heap_interval = 1,
					     .warmup = -1,
					     .fail_over = -1 } };
	struct exports exports = { 0 };
	int status = options_parse(&tp_bench_usage, argv, &bench.settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (settle_options(&bench.settings, argv[0]))
		return STATUS_USAGE;
	message_set_quiet(bench.settings.quiet);
	if (supervisor_open(&bench.sv))
		return STATUS_FAILURE;
	status = run_bench(&bench, argv, &exports);
	json_discard(&exports.json);
	outfile_discard(&exports.csv);
	outfile_discard(&exports.markdown);
	supervisor_close(&bench.sv);
	inputs_free(&bench);
	return status;
}
