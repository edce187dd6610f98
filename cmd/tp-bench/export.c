#include "cmd/tp-bench/export.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/tp-bench/results.h"
#include "cmd/tp-bench/warnings.h"
#include "lib/base/text.h"

/* Each metric's verdict in the JSON and the CSV. Users' scripts rely on these.
 */
static const char verdict_names[][20] = {
	[CHANGE_INCONCLUSIVE] = "unknown",
	[CHANGE_SAME] = "no difference found",
	[CHANGE_FASTER] = "better",
	[CHANGE_SLOWER] = "worse",
};

static const char build_keys[BUILDS][12] = { "out", "baseline" };

/*
 * The JSON keys and CSV columns of the numbers that list_numbers() returns. The
 * last three compare the builds, and are written only with a verdict.
 */
static const char number_keys[][12] = {
	"runs",	    "median", "mean",	   "deviation",
	"min",	    "max",    "mean_low",  "mean_high",
	"outliers", "ratio",  "ratio_low", "ratio_high"
};

enum {
	NUMBERS = LENGTH(number_keys),
	SUMMARY_NUMBERS = NUMBERS - 3,
};

struct numbers {
	double list[NUMBERS];
	size_t count;
	const char *verdict; /* NULL for the baseline, or without one */
};

static struct numbers list_numbers(const struct measurements *all,
				   const struct trace_runs *trace,
				   enum run_kind kind, enum build_role build,
				   enum metric metric)
{
	const struct summary s = summarise(trace, kind, build, metric);
	const struct comparison c =
		compare_builds(trace, kind, metric, all->inputs->trace_count);
	const bool is_compared =
		build == BUILD_OUT && all->inputs->build_count > 1;

	return (struct numbers){
		.list = { (double)s.count, s.median, s.mean.value, s.deviation,
			  s.min, s.max, s.mean.low, s.mean.high,
			  (double)s.outliers, c.ratio.value, c.ratio.low,
			  c.ratio.high },
		.count = is_compared ? NUMBERS : SUMMARY_NUMBERS,
		.verdict = is_compared ? verdict_names[c.verdict] : NULL,
	};
}

static void write_machine(struct json *json)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	struct utsname system = { 0 };
	char line[256], *model = NULL;

	while (file && !model && fgets(line, sizeof line, file))
		model = starts_with(line, "model name") ? strstr(line, ": ")
							: NULL;
	if (file)
		fclose(file);
	if (model)
		model[strcspn(model, "\n")] = '\0';
	uname(&system);
	json_object(json, "machine");
	json_string(json, "architecture", system.machine);
	json_string(json, "kernel", system.release);
	json_string(json, "processor", model ? model + 2 : NULL);
	json_integer(json, "processors", sysconf(_SC_NPROCESSORS_ONLN));
	json_integer(json, "memory_bytes",
		     (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
	json_end(json);
}

static void write_failure(struct json *json, const struct failure *failure)
{
	const struct shell_exit *shell = &failure->shell;
	const int status = shell->wait_status;

	json_string(json, "error", failure->reason);
	json_string(json, "last_output",
		    failure->last_output[0] ? failure->last_output : NULL);
	if (!shell->is_known)
		return;
	json_number(json, "exit_status",
		    WIFEXITED(status) ? (double)WEXITSTATUS(status) : NAN);
	json_number(json, "signal",
		    WIFSIGNALED(status) ? (double)WTERMSIG(status) : NAN);
	json_bool(json, "timed_out", shell->timed_out);
	json_number(json, "last_rss_bytes",
		    shell->last_rss_bytes ? (double)shell->last_rss_bytes
					  : NAN);
	json_integer(json, "peak_rss_bytes", shell->peak_rss_bytes);
}

static void write_run(struct json *json, const struct trace_runs *trace,
		      enum run_kind kind, enum build_role build, size_t index)
{
	const struct series *series = &trace->series[kind][build];
	const bool succeeded = index < series->runs.count;

	json_object(json, NULL);
	json_string(json, "trace", trace->file->path);
	json_string(json, "build", build_keys[build]);
	json_string(json, "kind", run_names[kind].key);
	json_string(json, "status",
		    succeeded	     ? "ok"
		    : series->failed ? "failed"
				     : "skipped");
	if (succeeded) {
		const struct measurement *m = &series->runs.list[index];

		json_number(json, "load_s", m->load.seconds);
		json_number(json, "wall_s", m->wall_s);
		json_number(json, "cpu_s", m->cpu_s);
		json_number(json, "anonymous_bytes",
			    m->anonymous_bytes < 0
				    ? NAN
				    : (double)m->anonymous_bytes);
		json_integer(json, "peak_rss_bytes", m->peak_rss_bytes);
	} else if (series->failed) {
		write_failure(json, &series->failure);
	}
	if (succeeded && is_heap_run(kind))
		json_string(json, "profile", series->profile.path);
	json_end(json);
}

static void write_runs(struct json *json, const struct measurements *all,
		       const struct trace_runs *trace)
{
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		for (enum build_role build = 0;
		     build < (is_heap_run(kind) ? 1 : all->inputs->build_count);
		     build++) {
			const struct series *series =
				&trace->series[kind][build];

			/* A series with no run gets one entry, "skipped". */
			for (size_t i = 0;
			     !i || i < series->runs.count + series->failed; i++)
				write_run(json, trace, kind, build, i);
		}
	}
}

static void write_build(struct json *json, const struct measurements *all,
			const struct trace_runs *trace, enum build_role build)
{
	json_object(json, build_keys[build]);
	json_number(json, "sort_share", sorting_share(trace, build));
	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++) {
		json_object(json, run_names[kind].key);
		for (enum metric metric = 0; metric < METRICS; metric++) {
			const struct numbers numbers =
				list_numbers(all, trace, kind, build, metric);

			json_object(json, metric_names[metric].key);
			for (size_t i = 0; i < numbers.count; i++)
				json_number(json, number_keys[i],
					    numbers.list[i]);
			if (numbers.verdict)
				json_string(json, "verdict", numbers.verdict);
			json_end(json);
		}
		json_end(json);
	}
	json_end(json);
}

static void write_trace(struct json *json, const struct measurements *all,
			const struct trace_runs *trace)
{
	struct strvec warnings = { 0 };

	warnings_find(&warnings, trace);
	json_object(json, NULL);
	json_string(json, "trace", trace->file->path);
	json_integer(json, "trace_bytes", trace->file->bytes);
	json_bool(json, "failed", trace_failed(trace));
	if (!trace->file->is_readable)
		json_string(json, "error", trace->file->failure.reason);
	json_strings(json, "doubts", warnings.list);
	for (enum build_role build = 0; build < all->inputs->build_count;
	     build++)
		write_build(json, all, trace, build);
	json_end(json);
	strvec_free(&warnings);
}

void export_json(struct json *json, const struct measurements *all)
{
	static const char keys[BUILDS][2][24] = {
		{ "shell", "shell_version" },
		{ "baseline_shell", "baseline_shell_version" }
	};

	if (!json->out)
		return;
	for (size_t i = 0; i < all->inputs->build_count; i++) {
		json_string(json, keys[i][0], all->inputs->builds[i].shell);
		json_string(json, keys[i][1],
			    all->versions[i].text[0] ? all->versions[i].text
						     : NULL);
	}
	json_string(json, "trace", all->inputs->traces->path);
	json_integer(json, "trace_bytes", all->inputs->traces->bytes);
	json_number(json, "ratio_confidence",
		    all->inputs->build_count > 1
			    ? ratio_confidence(all->inputs->trace_count)
			    : NAN);
	write_machine(json);
	json_array(json, "runs");
	for (size_t i = 0; i < all->inputs->trace_count; i++)
		write_runs(json, all, &all->traces[i]);
	json_end(json);
	json_array(json, "traces");
	for (size_t i = 0; i < all->inputs->trace_count; i++)
		write_trace(json, all, &all->traces[i]);
	json_end(json);
}

static void print_csv_rows(FILE *out, const struct measurements *all,
			   const struct trace_runs *trace, enum run_kind kind,
			   enum build_role build)
{
	for (enum metric metric = 0; metric < METRICS; metric++) {
		const struct numbers numbers =
			list_numbers(all, trace, kind, build, metric);

		text_print_cell(out, trace->file->path);
		fprintf(out, ",%s,%s,%s,", build_keys[build],
			run_names[kind].key, metric_names[metric].key);
		for (size_t i = 0; i < NUMBERS; i++) {
			if (i < numbers.count && isfinite(numbers.list[i]))
				fprintf(out, "%.12g", numbers.list[i]);
			putc(',', out);
		}
		fprintf(out, "%s\n", numbers.verdict ? numbers.verdict : "");
	}
}

void export_csv(FILE *out, const struct measurements *all)
{
	fputs("trace,build,kind,figure,", out);
	for (size_t i = 0; i < NUMBERS; i++)
		fprintf(out, "%s,", number_keys[i]);
	fputs("verdict\n", out);
	for (size_t i = 0; i < all->inputs->trace_count; i++)
		for (enum build_role build = 0;
		     build < all->inputs->build_count; build++)
			for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS;
			     kind++)
				print_csv_rows(out, all, &all->traces[i], kind,
					       build);
}
