#include "cmd/tp-bench/warnings.h"

#include "cmd/tp-bench/results.h"

static const char *describe_kind(enum run_kind kind)
{
	return kind == RUN_REGULAR ? "regular" : "sort-only";
}

/* Use whichever clock shows more outliers, unless the shell's is too coarse. */
static size_t count_time_outliers(const struct trace_runs *trace,
				  enum run_kind kind, enum build_role build)
{
	const size_t wall = summarise(trace, kind, build, METRIC_WALL).outliers;
	const size_t load = summarise(trace, kind, build, METRIC_LOAD).outliers;

	return is_load_time_coarse(trace, kind) || wall > load ? wall : load;
}

static void warn_about_build(struct strvec *warnings,
			     const struct trace_runs *trace,
			     enum build_role build)
{
	const char *whose = build == BUILD_BASELINE ? "the baseline's" : "the";

	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++) {
		const size_t outliers = count_time_outliers(trace, kind, build);

		if (outliers)
			strvec_add(
				warnings,
				"outliers among %s %zu %s runs: %zu; quiet the machine, or raise --warmup",
				whose, trace->series[kind][build].runs.count,
				describe_kind(kind), outliers);
	}
	if (sort_only_looks_ignored(trace, build))
		strvec_add(
			warnings,
			"%s sort-only run needed about as much as a full load, so the shell may have ignored that mode",
			whose);
}

void warnings_find(struct strvec *warnings, const struct trace_runs *trace)
{
	if (trace->series[RUN_REGULAR][BUILD_OUT].runs.count &&
	    !trace->file->bytes)
		strvec_add(
			warnings,
			"the trace is empty, so this measures only the shell's start");
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		const struct saved_profile *profile =
			&trace->series[kind][BUILD_OUT].profile;

		if (profile->lacks_allocations)
			strvec_add(
				warnings,
				"%s has no allocations; does the shell use glibc's malloc, and is it linked dynamically?",
				profile->path);
		if (!is_heap_run(kind) && is_load_time_coarse(trace, kind))
			strvec_add(
				warnings,
				"the %s run is too short for the shell's two decimals; go by our clock, which includes its start",
				describe_kind(kind));
	}
	warn_about_build(warnings, trace, BUILD_OUT);
	warn_about_build(warnings, trace, BUILD_BASELINE);
}
