#include "cmd/tp-bench/runs.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/tp-bench/heap-run.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Which run comes next. */
struct position {
	size_t trace;
	enum run_kind kind;
	int64_t run;
};

/* The baseline gets no heap runs. */
static int64_t count_builds(const struct runner *runner, enum run_kind kind)
{
	return runner->settings->baseline && !is_heap_run(kind) ? BUILDS : 1;
}

static int64_t count_warmups(const struct runner *runner, enum run_kind kind)
{
	return is_heap_run(kind)
		       ? 0
		       : runner->settings->warmup * count_builds(runner, kind);
}

int64_t runs_count(const struct runner *runner, const struct trace_runs *trace,
		   enum run_kind kind)
{
	if (trace_is_unusable(trace))
		return 0;
	if (is_heap_run(kind))
		return runner->profiles ? 1 : 0;
	return count_warmups(runner, kind) +
	       runner->settings->runs * count_builds(runner, kind);
}

/* Count one byte more, so that the time for empty traces is estimated too. */
static double bytes_of_work(const struct trace_runs *trace)
{
	return (double)(trace->file->bytes + 1);
}

/* A kind that has not run yet is assumed as fast as the kind before it. */
static double estimate_seconds_left(const struct runner *runner,
				    const struct measurements *all,
				    struct position at)
{
	double seconds = 0, seconds_per_byte = 0;

	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		if (runner->done[kind].bytes > 0)
			seconds_per_byte = runner->done[kind].seconds /
					   runner->done[kind].bytes;
		for (size_t i = at.trace + (kind < at.kind);
		     i < all->inputs->trace_count; i++) {
			int64_t runs =
				runs_count(runner, &all->traces[i], kind);

			if (i == at.trace && kind == at.kind)
				runs -= at.run;
			seconds += seconds_per_byte *
				   bytes_of_work(&all->traces[i]) *
				   (double)runs;
		}
	}
	return seconds;
}

static void show_progress(const struct runner *runner,
			  const struct measurements *all, struct position at)
{
	const struct trace_runs *trace = &all->traces[at.trace];
	const double seconds_left = estimate_seconds_left(runner, all, at);
	char estimate[48] = "";

	if (seconds_left > 0)
		snprintf(estimate, sizeof estimate, "; about %s left",
			 stamp_duration(seconds_left).text);
	progress("%s, %" PRId64 " of %" PRId64 ": loading %s%s",
		 run_names[at.kind].heading, at.run + 1,
		 runs_count(runner, trace, at.kind),
		 path_base(trace->file->path), estimate);
}

static struct shell_request make_request(struct runner *runner,
					 const struct inputs *inputs,
					 struct position at,
					 enum build_role build)
{
	const struct bench_settings *settings = runner->settings;
	const char *program = inputs->builds[build].shell;

	if (at.kind == RUN_SORT_ONLY &&
	    !runner->sort_only_flags[build].is_known) {
		runner->sort_only_flags[build].is_accepted =
			shell_has_sort_only_flags(runner->sv, program);
		runner->sort_only_flags[build].is_known = true;
	}
	return (struct shell_request){
		.program = program,
		.name = build == BUILD_OUT ? SHELL_NAME
					   : "the baseline's " SHELL_NAME,
		.trace = inputs->traces[at.trace].path,
		.ftrace_raw = settings->ftrace_raw,
		.sort_only = at.kind == RUN_SORT_ONLY,
		.has_sort_only_flags =
			runner->sort_only_flags[build].is_accepted,
		.poll_rss = !settings->quiet,
		.verbose = settings->verbose,
		.verbose_fd = runner->verbose_fd,
		.timeout = settings->timeout,
	};
}

static int run_shell(const struct runner *runner, const struct inputs *inputs,
		     struct position at, struct shell_run *shell,
		     struct saved_profile *profile)
{
	if (!is_heap_run(at.kind))
		return shell_finish(shell, runner->sv,
				    shell_load(shell, runner->sv, NULL, 0));

	const struct heap_request request = {
		.build_folder = inputs->builds[BUILD_OUT].folder,
		.profile_path = runner->profiles[at.trace].of_kind[at.kind],
		.interval = runner->settings->heap_interval,
		.at_max = at.kind == RUN_HEAP_MAX,
	};

	return heap_run(runner->sv, &request, shell, profile);
}

static void record_failure(struct series *series, const struct failure *failure)
{
	series->failed = true;
	series->failure = *failure;
	/* Functions of lib/ print their errors, but leave no reason here. */
	if (!failure->reason[0])
		strcpy(series->failure.reason,
		       "a file or a process could not be created or saved; stderr has the cause");
}

static int measure_run(struct runner *runner, struct measurements *all,
		       struct position at)
{
	/* The builds go A B B A, so that a steady drift favours neither. */
	const enum build_role build = (enum build_role)(
		(at.run + 1) / 2 % count_builds(runner, at.kind));
	struct trace_runs *trace = &all->traces[at.trace];
	struct series *series = &trace->series[at.kind][build];
	struct shell_run shell = { .request = make_request(runner, all->inputs,
							   at, build) };
	const int64_t start = clock_now();
	const int status =
		run_shell(runner, all->inputs, at, &shell, &series->profile);

	runner->done[at.kind].seconds += seconds_between(start, clock_now());
	runner->done[at.kind].bytes += bytes_of_work(trace);
	if (status) {
		/* A run that a stop request cut short has not failed. */
		if (!runner->sv->stop_signal)
			record_failure(series, &shell.failure);
		return STATUS_FAILURE;
	}
	series->rss = shell.rss;
	if (at.run >= count_warmups(runner, at.kind) &&
	    !array_push(&series->runs, shell.measured))
		return fail_memory();
	return 0;
}

int runs_measure(struct runner *runner, struct measurements *all, size_t index,
		 enum run_kind kind)
{
	const int64_t count = runs_count(runner, &all->traces[index], kind);

	for (struct position at = { index, kind, 0 };
	     at.run < count && !supervisor_stopping(runner->sv); at.run++) {
		show_progress(runner, all, at);
		if (measure_run(runner, all, at))
			return STATUS_FAILURE;
	}
	return 0;
}
