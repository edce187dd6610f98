#include "cmd/gil-trace/report/compare.h"

#include <stdlib.h>

#include "lib/base/message.h"

/*
 * A diff takes the number of samples for the least noise that a figure can
 * have. Our spans are merged, so one sample is counted for these nanoseconds.
 * They are Python's switch interval, because waiting comes in steps of that
 * size.
 */
enum {
	SAMPLE_WEIGHT = 5000000,
};

/* Waiting while nobody holds the GIL is no function's fault, but it counts. */
static void add_handovers(struct profile *profile, const struct paths *paths,
			  double scale)
{
	struct hash done = { 0 };

	for (uint32_t i = 0; i < profile->threads.count; i++) {
		const uint32_t process = profile->threads.list[i].process;
		const uint64_t *times = paths->processes.list[process].times;

		if (times[WAITING] <= times[BLOCKING] ||
		    hash_get(&done, process))
			continue;
		profile->failed |= !hash_set(&done, process, true);
		profile_append_sample(
			profile,
			(struct profile_sample){
				.weight = (uint64_t)(scale *
						     (double)(times[WAITING] -
							      times[BLOCKING])),
				.thread = i });
	}
	hash_free(&done);
}

static int sum_side(struct compared_side *side, const struct paths *paths,
		    double scale)
{
	const struct series *series = &paths->series[BLOCKING];
	struct profile *profile = &side->profile;

	*profile = paths->table.profile;
	if (!profile->threads.count)
		return fail(
			"cannot compare with a trace in which no thread held the GIL");
	for (size_t i = 0; i < series->spans.count; i++) {
		struct profile_sample span = series->spans.list[i];

		span.weight = (uint64_t)(scale * (double)span.weight);
		profile_append_sample(profile, span);
	}
	add_handovers(profile, paths, scale);
	/* A diff refuses an empty side, but a fix may well end all waiting. */
	if (!profile->weight)
		profile_append_sample(profile,
				      (struct profile_sample){ .weight = 1 });
	if (profile_check(profile) || totals_compute(&side->totals, profile))
		return STATUS_FAILURE;
	side->totals.all.samples = 1 + profile->weight / SAMPLE_WEIGHT;
	return 0;
}

int gil_comparison_make(struct comparison *comparison, const struct paths *old,
			double scale, const struct paths *new)
{
	return sum_side(&comparison->old, old, scale) ||
	       sum_side(&comparison->new, new, 1) ||
	       diff_make(&comparison->diff, &comparison->old.totals,
			 &comparison->new.totals);
}

static void free_side(struct compared_side *side)
{
	totals_free(&side->totals);
	free(side->profile.samples.list);
}

void gil_comparison_free(struct comparison *comparison)
{
	diff_free(&comparison->diff);
	free_side(&comparison->old);
	free_side(&comparison->new);
}
