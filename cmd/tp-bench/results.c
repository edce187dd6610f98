#include "cmd/tp-bench/results.h"

#include <math.h>

/* The shell prints its load time in steps of this many seconds. */
#define LOAD_TIME_STEP 0.01

/* A load time below this many seconds has too few steps to be useful. */
#define COARSE_LOAD_TIME 0.2

/*
 * An outlier is further from the median than this many median absolute
 * deviations, and than this share of the median. Finding one takes enough runs.
 */
#define OUTLIER_DEVIATIONS 7.5
#define OUTLIER_SHARE 0.05
#define OUTLIER_RUNS_MIN 5

/* A sort-only run above this share of a regular run's cost is suspect. */
#define FULL_LOAD_SHARE 0.9

/* With such memory, this much time is enough; sorting alone can take half. */
#define FULL_TIME_SHARE 0.75

const struct metric_name metric_names[METRICS] = {
	[METRIC_LOAD] = { "load_s", "Load time" },
	[METRIC_WALL] = { "wall_s", "By our clock" },
	[METRIC_THROUGHPUT] = { "throughput_bytes_per_s", "Throughput" },
	[METRIC_CPU] = { "cpu_s", "CPU time" },
	[METRIC_ANONYMOUS] = { "anonymous_bytes", "Resting memory" },
	[METRIC_PEAK] = { "peak_rss_bytes", "Peak memory" },
};

bool is_load_time_coarse(const struct trace_runs *trace, enum run_kind kind)
{
	for (enum build_role build = 0; build < BUILDS; build++) {
		const struct series *series = &trace->series[kind][build];

		for (size_t i = 0; i < series->runs.count; i++)
			if (series->runs.list[i].load.seconds <
			    COARSE_LOAD_TIME)
				return true;
	}
	return false;
}

/*
 * Store the metric of each run, in the order of the runs. Returns their number,
 * or 0 if the metric could not be read for some run.
 */
static size_t collect_values(const struct trace_runs *trace, enum run_kind kind,
			     enum build_role build, enum metric metric,
			     double out[RUNS_MAX])
{
	const struct series *series = &trace->series[kind][build];
	const bool use_wall_time = is_load_time_coarse(trace, kind);

	for (size_t i = 0; i < series->runs.count; i++) {
		const struct measurement *run = &series->runs.list[i];
		const double seconds =
			use_wall_time ? run->wall_s : run->load.seconds;
		const double values[METRICS] = {
			[METRIC_LOAD] = run->load.seconds,
			[METRIC_WALL] = run->wall_s,
			[METRIC_THROUGHPUT] =
				(double)trace->file->bytes / seconds,
			[METRIC_CPU] = run->cpu_s,
			[METRIC_ANONYMOUS] = (double)run->anonymous_bytes,
			[METRIC_PEAK] = (double)run->peak_rss_bytes,
		};

		out[i] = values[metric];
		if (out[i] < 0)
			return 0;
	}
	return series->runs.count;
}

/* This overwrites the values with their distances from the median. */
static size_t count_outliers(double *values, size_t count, double median)
{
	size_t outliers = 0;

	if (count < OUTLIER_RUNS_MIN)
		return 0;
	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - median);
	stats_sort(values, count);

	const double deviation = stats_quantile(values, count, 0.5);

	for (size_t i = 0; i < count; i++)
		outliers += values[i] > OUTLIER_DEVIATIONS * deviation &&
			    values[i] > OUTLIER_SHARE * median;
	return outliers;
}

struct summary summarise(const struct trace_runs *trace, enum run_kind kind,
			 enum build_role build, enum metric metric)
{
	double values[RUNS_MAX];
	const size_t count = collect_values(trace, kind, build, metric, values);
	struct summary summary = {
		count, 0, NAN, NAN, NAN, NAN, { NAN, NAN, NAN }
	};

	if (!count)
		return summary;
	stats_sort(values, count);
	summary.median = stats_quantile(values, count, 0.5);
	summary.deviation = stats_deviation(values, count);
	summary.min = values[0];
	summary.max = values[count - 1];
	summary.mean = stats_mean_interval(values, count, CONFIDENCE);
	summary.outliers = count_outliers(values, count, summary.median);
	return summary;
}

static double sort_only_over_regular(const struct trace_runs *trace,
				     enum build_role build, enum metric metric)
{
	return summarise(trace, RUN_SORT_ONLY, build, metric).median /
	       summarise(trace, RUN_REGULAR, build, metric).median;
}

double sorting_share(const struct trace_runs *trace, enum build_role build)
{
	const bool use_wall_time = is_load_time_coarse(trace, RUN_SORT_ONLY) ||
				   is_load_time_coarse(trace, RUN_REGULAR);

	return sort_only_over_regular(
		trace, build, use_wall_time ? METRIC_WALL : METRIC_LOAD);
}

bool sort_only_looks_ignored(const struct trace_runs *trace,
			     enum build_role build)
{
	const double memory =
		sort_only_over_regular(trace, build, METRIC_ANONYMOUS);
	const double time = sorting_share(trace, build);

	/* With a small trace, start-up dominates both kinds of run. */
	if (is_load_time_coarse(trace, RUN_REGULAR))
		return false;
	if (isnan(memory))
		return time > FULL_LOAD_SHARE;
	return memory > FULL_LOAD_SHARE && time > FULL_TIME_SHARE;
}

double ratio_confidence(size_t trace_count)
{
	const size_t ratios =
		trace_count * METRICS * (RUN_KINDS - HEAP_RUN_KINDS);

	return 1 - (1 - CONFIDENCE) / (double)ratios;
}

/* The shell's rounding alone can put two equal load times one step apart. */
static bool is_within_rounding(const struct trace_runs *trace,
			       enum run_kind kind, enum metric metric,
			       double change)
{
	const bool uses_load_time =
		metric == METRIC_LOAD || (metric == METRIC_THROUGHPUT &&
					  !is_load_time_coarse(trace, kind));
	const double seconds =
		summarise(trace, kind, BUILD_BASELINE, METRIC_LOAD).median;

	return uses_load_time && change * seconds < 1.1 * LOAD_TIME_STEP;
}

struct comparison compare_builds(const struct trace_runs *trace,
				 enum run_kind kind, enum metric metric,
				 size_t trace_count)
{
	double out[RUNS_MAX], baseline[RUNS_MAX];
	const size_t out_count =
		collect_values(trace, kind, BUILD_OUT, metric, out);
	const size_t baseline_count =
		collect_values(trace, kind, BUILD_BASELINE, metric, baseline);
	const size_t pairs =
		out_count < baseline_count ? out_count : baseline_count;

	if (!pairs ||
	    (metric == METRIC_LOAD && is_load_time_coarse(trace, kind)))
		return (struct comparison){ { NAN, NAN, NAN },
					    CHANGE_INCONCLUSIVE };

	const struct interval ratio = stats_ratio_interval(
		out, baseline, pairs, ratio_confidence(trace_count));
	const double change = fabs(ratio.value - 1);
	const bool more_is_better = metric == METRIC_THROUGHPUT;

	if (!isfinite(ratio.low))
		return (struct comparison){ ratio, CHANGE_INCONCLUSIVE };
	if ((ratio.low <= 1 && ratio.high >= 1) || change <= SMALLEST_CHANGE ||
	    is_within_rounding(trace, kind, metric, change))
		return (struct comparison){ ratio, CHANGE_SAME };
	if ((ratio.value > 1) == more_is_better)
		return (struct comparison){ ratio, CHANGE_FASTER };
	return (struct comparison){ ratio, CHANGE_SLOWER };
}
