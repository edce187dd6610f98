#include "cmd/tp-bench/runs.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/tp-bench/heap-run.h"
#include "cmd/tp-bench/results.h"
#include "lib/message.h"
#include "lib/need.h"
#include "lib/path.h"

const struct run_name run_names[RUN_KINDS] = {
	{ "heap_max", "Heap profile dump at max" },
	{ "heap_rest", "Heap profile dump at resting" },
	{ "regular", "Regular run" },
	{ "sort_only", "Only sort run" },
};

static int64_t count_runs(const struct bench *bench, const struct trial *trial,
			  enum run_kind kind)
{
	if (trial->refused)
		return 0;
	if (kind < RUN_REGULAR)
		return !!trial->profiles[kind][0];
	return (bench->settings.warmup + bench->settings.runs) *
	       (int64_t)bench->build_count;
}

/* A kind that has not been run yet is taken to be like the one before. */
static void show_progress(const struct bench *bench, const struct trial *now,
			  enum run_kind kind_now, int64_t done,
			  const struct pace *pace)
{
	double left = 0, rate = 0;
	char text[48] = "";

	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		if (pace->bytes[kind] > 0)
			rate = pace->seconds[kind] / pace->bytes[kind];
		for (const struct trial *t = now + (kind < kind_now);
		     t < bench->trials + bench->trial_count; t++)
			left += rate * (double)(t->bytes + 1) *
				(double)(count_runs(bench, t, kind) -
					 (t == now && kind == kind_now ? done
								       : 0));
	}
	if (left > 0)
		snprintf(text, sizeof text, "; about %s left",
			 stamp_duration(left).text);
	progress("%s, %" PRId64 " of %" PRId64 ": loading %s%s",
		 run_names[kind_now].heading, done + 1,
		 count_runs(bench, now, kind_now), path_base(now->trace), text);
}

static int make_run(struct bench *bench, struct shell *shell,
		    enum run_kind kind, struct pace *pace)
{
	const int64_t start = clock_now();
	const int status =
		kind < RUN_REGULAR
			? heap_run(bench, shell, kind)
			: shell_finish(shell, bench, shell_load(shell, bench));

	pace->seconds[kind] += seconds_between(start, clock_now());
	pace->bytes[kind] += (double)(shell->trial->bytes + 1);
	return status;
}

/* The builds go A B B A A B..., so that a steady drift favours neither. */
static int make_series(struct bench *bench, struct trial *trial,
		       enum run_kind kind, struct pace *pace)
{
	const int64_t count = count_runs(bench, trial, kind);
	const int64_t builds =
		kind < RUN_REGULAR ? 1 : (int64_t)bench->build_count;
	const int64_t warmups =
		kind < RUN_REGULAR ? 0 : bench->settings.warmup * builds;

	for (int64_t i = 0; i < count && !supervisor_stopping(&bench->sv);
	     i++) {
		const int64_t build = (i + 1) / 2 % builds;
		struct series *series = &trial->series[kind][build];
		struct shell shell = { &bench->builds[build], trial,
				       kind == RUN_SORT_ONLY };

		show_progress(bench, trial, kind, i, pace);
		if (make_run(bench, &shell, kind, pace)) {
			series->failed = !bench->sv.stop_signal;
			series->failure = shell.failure;
			if (!shell.failure.reason[0])
				strcpy(series->failure.reason,
				       "a file, a pipe or a process could not be created; stderr has the cause");
			return STATUS_FAILURE;
		}
		series->curve = shell.curve;
		if (i >= warmups && !array_push(&series->runs, shell.measured))
			return fail_memory();
	}
	return 0;
}

static void warn_of_no_memory(struct bench *bench)
{
	struct lack lack;

	if (has_own_proc(&bench->sv, &lack))
		warning_partial(
			"the shell was gone before its memory could be read");
	else
		warning_partial("the shell's memory could not be read: %s; %s",
				lack.problem, lack.remedy);
}

/* MiB under the label MB, to the last digit, as the line has always had it. */
static void print_time_taken(struct bench *bench, const struct trial *trial,
			     enum run_kind kind)
{
	const struct series *series = &trial->series[kind][BUILD_OUT];
	const struct summary anonymous =
		summarise(trial, kind, BUILD_OUT, FIGURE_ANONYMOUS);
	char memory[48] = "", seconds[32];

	if (kind == RUN_REGULAR && !anonymous.count) {
		warn_of_no_memory(bench);
	} else if (kind == RUN_REGULAR) {
		int length = snprintf(memory, sizeof memory, ", Memory: %.10f",
				      anonymous.median / (1 << 20));

		while (memory[length - 1] == '0' && memory[length - 2] != '.')
			length--;
		memcpy(memory + length, "MB", sizeof "MB");
	}
	snprintf(seconds, sizeof seconds, "%.2f",
		 summarise(trial, kind, BUILD_OUT, FIGURE_LOAD).median);
	report(bench->report, "Time taken: %ss%s",
	       series->runs.count == 1 ? series->runs.list->load.seconds_text
				       : seconds,
	       memory);
}

int runs_make(struct bench *bench, struct trial *trial, struct pace *pace)
{
	int status = trial->refused;

	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		if (!count_runs(bench, trial, kind) ||
		    supervisor_stopping(&bench->sv))
			continue;
		report(bench->report, "%s", run_names[kind].heading);
		status |= make_series(bench, trial, kind, pace);
		if (!trial->series[kind][BUILD_OUT].runs.count)
			continue;
		if (kind < RUN_REGULAR)
			note("profile: %s", trial->profiles[kind]);
		else
			print_time_taken(bench, trial, kind);
	}
	return status;
}
