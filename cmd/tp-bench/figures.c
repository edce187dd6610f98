#include "cmd/tp-bench/figures.h"

#include <math.h>

#include "cmd/tp-bench/results.h"
#include "lib/base/path.h"

static const struct gated_metric {
	enum metric metric;
	enum unit unit;
	char name[16];
} gated_metrics[] = {
	{ METRIC_LOAD, UNIT_NANOSECONDS, "load time" },
	{ METRIC_WALL, UNIT_NANOSECONDS, "wall-clock time" },
	{ METRIC_PEAK, UNIT_BYTES, "peak memory" },
};

static void add_metric(struct verdict *verdict, const struct trace_runs *trace,
		       enum run_kind kind, const struct gated_metric *gated,
		       size_t trace_count)
{
	const struct comparison c =
		compare_builds(trace, kind, gated->metric, trace_count);
	const double old = summarise(trace, kind, BUILD_BASELINE, gated->metric)
				   .mean.value *
			   (gated->unit == UNIT_NANOSECONDS ? 1e9 : 1);

	/* The wall-clock time stands in for a load time that is too coarse. */
	if (c.verdict == CHANGE_INCONCLUSIVE)
		verdict->has_gaps |= gated->metric != METRIC_LOAD;
	else
		verdict_add(verdict,
			    (struct figure){ gated->unit, c.verdict, old,
					     old * c.ratio.value, NAN },
			    "%s%s of %s",
			    kind == RUN_SORT_ONLY ? "sort-only " : "",
			    gated->name, path_base(trace->file->path));
}

void figures_add(struct verdict *verdict, const struct measurements *all)
{
	const size_t trace_count = all->inputs->trace_count;

	verdict->has_gaps = all->was_stopped;
	for (size_t i = 0; i < trace_count; i++) {
		verdict->has_gaps |= trace_failed(&all->traces[i]);
		for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++)
			for (size_t m = 0; m < LENGTH(gated_metrics); m++)
				add_metric(verdict, &all->traces[i], kind,
					   &gated_metrics[m], trace_count);
	}
}
