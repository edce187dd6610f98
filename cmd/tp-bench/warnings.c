#include "cmd/tp-bench/warnings.h"

#include "cmd/tp-bench/results.h"

static void doubt_build(struct words *doubts, const struct trial *trial,
			enum build_role build)
{
	const char *whose = build == BUILD_BASELINE ? "the baseline's" : "the";

	for (enum run_kind kind = RUN_REGULAR; kind < RUN_KINDS; kind++) {
		const struct summary wall =
			summarise(trial, kind, build, FIGURE_WALL);
		const size_t by_shell =
			summarise(trial, kind, build, FIGURE_LOAD).outliers;
		const size_t outliers =
			is_too_short(trial, kind) || wall.outliers > by_shell
				? wall.outliers
				: by_shell;

		if (outliers)
			words_add(
				doubts,
				"outliers among %s %zu %s runs: %zu; quiet the machine, or try --warmup",
				whose, wall.count,
				kind == RUN_REGULAR ? "regular" : "sort-only",
				outliers);
	}
	if (sort_only_looks_ignored(trial, build))
		words_add(
			doubts,
			"%s sort-only run needed about as much as a full load, so the shell may have ignored that mode",
			whose);
}

void doubts_find(struct words *doubts, const struct trial *trial)
{
	const struct series *regular = &trial->series[RUN_REGULAR][BUILD_OUT];

	if (regular->runs.count && !trial->bytes)
		words_add(
			doubts,
			"the trace is empty, so this measures only the shell's start");
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
		if (kind < RUN_REGULAR && trial->is_hollow[kind])
			words_add(
				doubts,
				"%s has no allocations; does the shell use glibc's malloc, and is it linked dynamically?",
				trial->profiles[kind]);
		if (kind >= RUN_REGULAR && is_too_short(trial, kind))
			words_add(
				doubts,
				"the %s run is too short for the shell's two decimals; go by our clock, which includes its start",
				kind == RUN_REGULAR ? "regular" : "sort-only");
	}
	doubt_build(doubts, trial, BUILD_OUT);
	doubt_build(doubts, trial, BUILD_BASELINE);
}
