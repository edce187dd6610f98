#include "cmd/tp-bench/export.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/tp-bench/results.h"
#include "cmd/tp-bench/warnings.h"
#include "lib/text.h"

static const char build_keys[BUILDS][12] = { "out", "baseline" };

/* The names of what list_numbers() gives. The last three are of a contrast. */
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
	const char *verdict; /* NULL with nothing to compare to */
};

static struct numbers list_numbers(const struct bench *bench,
				   const struct trial *trial,
				   enum run_kind kind, enum build_role build,
				   enum figure figure)
{
	const struct summary s = summarise(trial, kind, build, figure);
	const struct contrast c =
		contrast(trial, kind, figure, bench->trial_count);

	return (struct numbers){ { (double)s.count, s.median, s.mean.value,
				   s.deviation, s.min, s.max, s.mean.low,
				   s.mean.high, (double)s.outliers,
				   c.ratio.value, c.ratio.low, c.ratio.high },
				 build == BUILD_OUT && bench->build_count > 1
					 ? judgement_names[c.judgement]
					 : NULL };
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

static void write_run(struct json *json, const struct trial *trial,
		      enum run_kind kind, enum build_role build, size_t number)
{
	const struct series *series = &trial->series[kind][build];
	const bool is_good = number < series->runs.count;

	json_object(json, NULL);
	json_string(json, "trace", trial->trace);
	json_string(json, "build", build_keys[build]);
	json_string(json, "kind", run_names[kind].key);
	json_string(json, "status",
		    is_good	     ? "ok"
		    : series->failed ? "failed"
				     : "skipped");
	if (is_good) {
		const struct measurement *m = &series->runs.list[number];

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
	if (is_good && kind < RUN_REGULAR)
		json_string(json, "profile", trial->profiles[kind]);
	json_end(json);
}

static void write_runs(struct json *json, const struct bench *bench,
		       const struct trial *trial)
{
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		for (enum build_role build = 0;
		     build < (kind < RUN_REGULAR ? 1 : bench->build_count);
		     build++) {
			const struct series *series =
				&trial->series[kind][build];

			for (size_t i = 0;
			     !i || i < series->runs.count + series->failed; i++)
				write_run(json, trial, kind, build, i);
		}
	}
}

static void write_build(struct json *json, const struct bench *bench,
			const struct trial *trial, enum build_role build)
{
	json_object(json, build_keys[build]);
	json_number(json, "sort_share", sorting_share(trial, build));
	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++) {
		json_object(json, run_names[kind].key);
		for (enum figure figure = 0; figure < FIGURES; figure++) {
			const struct numbers numbers =
				list_numbers(bench, trial, kind, build, figure);

			json_object(json, figure_names[figure].key);
			for (size_t i = 0;
			     i < (numbers.verdict ? NUMBERS : SUMMARY_NUMBERS);
			     i++)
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

static void write_trial(struct json *json, const struct bench *bench,
			const struct trial *trial)
{
	struct words doubts = { 0 };

	doubts_find(&doubts, trial);
	json_object(json, NULL);
	json_string(json, "trace", trial->trace);
	json_integer(json, "trace_bytes", trial->bytes);
	json_bool(json, "failed", trial_failed(trial));
	if (trial->unreadable.reason[0])
		json_string(json, "error", trial->unreadable.reason);
	json_strings(json, "doubts", doubts.list);
	for (enum build_role build = 0; build < bench->build_count; build++)
		write_build(json, bench, trial, build);
	json_end(json);
	words_free(&doubts);
}

void export_json(struct json *json, const struct bench *bench)
{
	static const char keys[BUILDS][2][24] = {
		{ "shell", "shell_version" },
		{ "baseline_shell", "baseline_shell_version" }
	};

	if (!json->out)
		return;
	for (size_t i = 0; i < bench->build_count; i++) {
		json_string(json, keys[i][0], bench->builds[i].shell);
		json_string(json, keys[i][1],
			    bench->builds[i].version[0]
				    ? bench->builds[i].version
				    : NULL);
	}
	json_string(json, "trace", bench->trials->trace);
	json_integer(json, "trace_bytes", bench->trials->bytes);
	json_number(json, "ratio_confidence",
		    bench->build_count > 1
			    ? ratio_confidence(bench->trial_count)
			    : NAN);
	write_machine(json);
	json_array(json, "runs");
	for (size_t i = 0; i < bench->trial_count; i++)
		write_runs(json, bench, &bench->trials[i]);
	json_end(json);
	json_array(json, "traces");
	for (size_t i = 0; i < bench->trial_count; i++)
		write_trial(json, bench, &bench->trials[i]);
	json_end(json);
}

static void print_lines(FILE *out, const struct bench *bench,
			const struct trial *trial, enum run_kind kind,
			enum build_role build)
{
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		const struct numbers numbers =
			list_numbers(bench, trial, kind, build, figure);

		text_print_cell(out, trial->trace);
		fprintf(out, ",%s,%s,%s,", build_keys[build],
			run_names[kind].key, figure_names[figure].key);
		for (size_t i = 0; i < NUMBERS; i++)
			fprintf(out,
				isfinite(numbers.list[i]) &&
						(numbers.verdict ||
						 i < SUMMARY_NUMBERS)
					? "%.12g,"
					: ",",
				numbers.list[i]);
		fprintf(out, "%s\n", numbers.verdict ? numbers.verdict : "");
	}
}

void export_csv(FILE *out, const struct bench *bench)
{
	fputs("trace,build,kind,figure,", out);
	for (size_t i = 0; i < NUMBERS; i++)
		fprintf(out, "%s,", number_keys[i]);
	fputs("verdict\n", out);
	for (size_t i = 0; i < bench->trial_count; i++)
		for (enum build_role build = 0; build < bench->build_count;
		     build++)
			for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS;
			     kind++)
				print_lines(out, bench, &bench->trials[i], kind,
					    build);
}
