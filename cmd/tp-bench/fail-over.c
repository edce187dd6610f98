#include "cmd/tp-bench/fail-over.h"

#include "cmd/tp-bench/results.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* In floating point, 1.1 over 1 is slightly more than a limit of 10%. */
#define ROUNDING_ERROR 1e-9

static bool check_metric(const struct trace_runs *trace, enum run_kind kind,
			 enum metric metric, size_t trace_count, double limit)
{
	const struct comparison comparison =
		compare_builds(trace, kind, metric, trace_count);
	const double percent = 100 * (comparison.ratio.value - 1);
	const char *name = path_base(trace->file->path);

	if (comparison.verdict == VERDICT_UNKNOWN ||
	    percent <= limit + ROUNDING_ERROR)
		return false;
	if (comparison.verdict == VERDICT_WORSE)
		fail("%s, %s: %s is %.1f%% worse than in the baseline, which is over the limit of %g%%",
		     name, run_names[kind].key, metric_names[metric].key,
		     percent, limit);
	else if (comparison.ratio.low <= 1)
		warning("%s, %s: %s is %.1f%% higher, but too noisy for --fail-over to decide; try more --runs",
			name, run_names[kind].key, metric_names[metric].key,
			percent);
	return comparison.verdict == VERDICT_WORSE;
}

bool fail_over_check(const struct measurements *all, double limit_percent)
{
	static const enum metric metrics[] = { METRIC_LOAD, METRIC_WALL,
					       METRIC_PEAK };
	const size_t trace_count = all->inputs->trace_count;
	bool is_over = false;

	for (size_t i = 0; i < trace_count; i++)
		for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++)
			for (size_t m = 0; m < LENGTH(metrics); m++)
				is_over |= check_metric(&all->traces[i], kind,
							metrics[m], trace_count,
							limit_percent);
	return is_over;
}
