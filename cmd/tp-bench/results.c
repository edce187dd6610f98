#include "cmd/tp-bench/results.h"

#include <math.h>

/* In seconds: the step of the shell's time, and a time of too few steps. */
#define RESOLUTION 0.01
#define SHORT_TIME 0.2

/* An outlier is this many median deviations, and this share, off the median. */
#define OUTLIER_DEVIATIONS 7.5
#define OUTLIER_SHARE 0.05

#define AS_MUCH 0.9

const struct figure_name figure_names[FIGURES] = {
	{ "load_s", "Load time" },
	{ "wall_s", "By our clock" },
	{ "throughput_bytes_per_s", "Throughput" },
	{ "cpu_s", "CPU time" },
	{ "anonymous_bytes", "Resting memory" },
	{ "peak_rss_bytes", "Peak memory" },
};

const char judgement_names[][20] = { "unknown", "no difference found", "better",
				     "worse" };

bool trial_failed(const struct trial *trial)
{
	bool failed = trial->refused;

	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
		failed |= trial->series[kind][BUILD_OUT].failed ||
			  trial->series[kind][BUILD_BASELINE].failed;
	return failed;
}

bool is_too_short(const struct trial *trial, enum run_kind kind)
{
	for (const struct series *s = trial->series[kind];
	     s < trial->series[kind] + BUILDS; s++)
		for (size_t i = 0; i < s->runs.count; i++)
			if (s->runs.list[i].load.seconds < SHORT_TIME)
				return true;
	return false;
}

/* In the order of the runs. 0 unless each of them has it. */
static size_t collect(const struct trial *trial, enum run_kind kind,
		      enum build_role build, enum figure figure,
		      double out[RUNS_MAX])
{
	const struct series *series = &trial->series[kind][build];
	const bool by_our_clock = is_too_short(trial, kind);

	for (size_t i = 0; i < series->runs.count; i++) {
		const struct measurement *m = &series->runs.list[i];
		const double values[FIGURES] = {
			m->load.seconds,
			m->wall_s,
			(double)trial->bytes /
				(by_our_clock ? m->wall_s : m->load.seconds),
			m->cpu_s,
			(double)m->anonymous_bytes,
			(double)m->peak_rss_bytes,
		};

		out[i] = values[figure];
		if (out[i] < 0)
			return 0;
	}
	return series->runs.count;
}

/* This overwrites the values. */
static size_t count_outliers(double *values, size_t count, double median)
{
	size_t outliers = 0;

	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - median);
	stats_sort(values, count);
	for (size_t i = 0; i < count && count > 4; i++)
		outliers += values[i] > OUTLIER_DEVIATIONS *
						stats_quantile(values, count,
							       0.5) &&
			    values[i] > OUTLIER_SHARE * median;
	return outliers;
}

struct summary summarise(const struct trial *trial, enum run_kind kind,
			 enum build_role build, enum figure figure)
{
	double values[RUNS_MAX];
	const size_t count = collect(trial, kind, build, figure, values);
	struct summary s = { count, 0, NAN, NAN, NAN, NAN, { NAN, NAN, NAN } };

	if (!count)
		return s;
	stats_sort(values, count);
	s.median = stats_quantile(values, count, 0.5);
	s.deviation = stats_deviation(values, count);
	s.min = values[0];
	s.max = values[count - 1];
	s.mean = stats_mean_interval(values, count, CONFIDENCE);
	s.outliers = count_outliers(values, count, s.median);
	return s;
}

static double share_of(const struct trial *trial, enum build_role build,
		       enum figure figure)
{
	return summarise(trial, RUN_SORT_ONLY, build, figure).median /
	       summarise(trial, RUN_REGULAR, build, figure).median;
}

double sorting_share(const struct trial *trial, enum build_role build)
{
	return share_of(trial, build,
			is_too_short(trial, RUN_SORT_ONLY) ||
					is_too_short(trial, RUN_REGULAR)
				? FIGURE_WALL
				: FIGURE_LOAD);
}

/* A small trace adds too little to the shell's own needs for this to show. */
bool sort_only_looks_ignored(const struct trial *trial, enum build_role build)
{
	const double memory = share_of(trial, build, FIGURE_ANONYMOUS);

	return !is_too_short(trial, RUN_REGULAR) &&
	       (isnan(memory)
			? sorting_share(trial, build) > AS_MUCH
			: memory > AS_MUCH &&
				  sorting_share(trial, build) > AS_MUCH / 2);
}

double ratio_confidence(size_t traces)
{
	return 1 - (1 - CONFIDENCE) / (double)(traces * FIGURES *
					       (RUN_KINDS - RUN_REGULAR));
}

struct contrast contrast(const struct trial *trial, enum run_kind kind,
			 enum figure figure, size_t traces)
{
	double ours[RUNS_MAX], theirs[RUNS_MAX];
	const size_t a = collect(trial, kind, BUILD_OUT, figure, ours);
	const size_t b = collect(trial, kind, BUILD_BASELINE, figure, theirs),
		     pairs = a < b ? a : b;
	struct contrast c = { { NAN, NAN, NAN } };

	if (!pairs || (figure == FIGURE_LOAD && is_too_short(trial, kind)))
		return c;
	c.ratio = stats_ratio_interval(ours, theirs, pairs,
				       ratio_confidence(traces));
	if (!isfinite(c.ratio.low))
		return c;

	const double change = fabs(c.ratio.value - 1);
	const bool by_shells_clock =
		figure == FIGURE_LOAD ||
		(figure == FIGURE_THROUGHPUT && !is_too_short(trial, kind));

	/* Rounding alone can part two times by one step. */
	if ((c.ratio.low <= 1 && c.ratio.high >= 1) ||
	    change <= SMALLEST_CHANGE ||
	    (by_shells_clock &&
	     change * summarise(trial, kind, BUILD_BASELINE, FIGURE_LOAD)
				     .median <
		     1.1 * RESOLUTION))
		c.judgement = JUDGED_SAME;
	else
		c.judgement =
			(c.ratio.value > 1) == (figure == FIGURE_THROUGHPUT)
				? JUDGED_BETTER
				: JUDGED_WORSE;
	return c;
}
