#include "cmd/gil-trace/analyse/paths.h"

#include <stdlib.h>

#include "lib/base/clock.h"

enum {
	PROFILE_PROCESSES_MAX = 1 << 14,
	PROFILE_THREADS_MAX = 1 << 15,
	SPANS_WANTED =
		1 << 17, /* in a series; time gets coarser to keep to it */
	SPANS_MAX = 1 << 20,
	CONFLICTS_MAX = 1 << 17,
	FIRST_RESOLUTION = 100000, /* nanoseconds */
};

#define LAST_RESOLUTION (1000000 * NS_PER_SECOND)

void paths_init(struct paths *paths)
{
	*paths = (struct paths){ 0 };
	stack_table_init(&paths->table);
}

void paths_free(struct paths *paths)
{
	stack_table_free(&paths->table);
	free(paths->processes.list);
	for (size_t i = 0; i < MEASURES; i++) {
		free(paths->series[i].spans.list);
		hash_free(&paths->series[i].latest);
	}
	free(paths->conflicts.list);
	hash_free(&paths->conflict_index);
	*paths = (struct paths){ 0 };
}

uint32_t paths_add_process(struct paths *paths, pid_t pid, const char *name,
			   struct process_summary summary)
{
	struct profile *profile = &paths->table.profile;

	if (paths->processes.count > PROFILE_PROCESSES_MAX)
		return PROFILE_PROCESSES_MAX;
	if (paths->processes.count == PROFILE_PROCESSES_MAX) {
		pid = 0;
		name = "later processes";
		summary = (struct process_summary){ 0 };
	}
	profile->failed |= !array_push(&paths->processes, summary);
	return profile_add_process(profile, (uint32_t)pid, name);
}

uint32_t paths_add_thread(struct paths *paths, uint32_t process, pid_t tid)
{
	struct profile *profile = &paths->table.profile;

	return profile->threads.count < PROFILE_THREADS_MAX
		       ? profile_intern_thread(profile, process, (uint32_t)tid,
					       NULL)
		       : profile_intern_thread(profile, process, 0,
					       "later threads");
}

/* Returns false if memory runs out. */
static bool merge_span(struct series *series, struct profile_sample span,
		       bool keeps_times)
{
	const uint64_t key = key_of_pair(span.thread, span.stack);
	const uint32_t place = hash_get(&series->latest, key);
	struct profile_sample *last =
		place ? &series->spans.list[place - 1] : NULL;

	if (last && (!keeps_times || series->spans.count >= SPANS_MAX ||
		     (series->resolution &&
		      span.time - last->time < series->resolution))) {
		last->weight += span.weight;
		return true;
	}
	return array_push(&series->spans, span) &&
	       hash_set(&series->latest, key, (uint32_t)series->spans.count);
}

/* Merging never adds a span, so the list is rewritten in place. */
static bool coarsen(struct series *series)
{
	bool ok = true;

	while (series->spans.count > SPANS_WANTED / 2 + series->latest.count &&
	       series->resolution < LAST_RESOLUTION) {
		const size_t count = series->spans.count;

		series->resolution = series->resolution ? 2 * series->resolution
							: FIRST_RESOLUTION;
		series->spans.count = 0;
		hash_free(&series->latest);
		for (size_t i = 0; i < count; i++)
			ok &= merge_span(series, series->spans.list[i], true);
	}
	return ok;
}

void paths_add_span(struct paths *paths, enum measure measure,
		    struct profile_sample span)
{
	struct series *series = &paths->series[measure];
	const struct profile *profile = &paths->table.profile;

	if (profile->failed)
		return;
	paths->processes.list[profile->threads.list[span.thread].process]
		.times[measure] += span.weight;
	if (series->spans.count >= SPANS_MAX &&
	    !hash_get(&series->latest, key_of_pair(span.thread, span.stack)))
		span.stack = 0;
	series->total += span.weight;
	if (!merge_span(series, span, paths->keeps_times) ||
	    (series->spans.count > SPANS_WANTED + series->latest.count &&
	     !coarsen(series)))
		paths->table.profile.failed = true;
}

void paths_add_conflict(struct paths *paths, struct conflict conflict)
{
	const uint64_t key = key_of_pair(conflict.holder, conflict.victim);
	const uint32_t place = hash_get(&paths->conflict_index, key);

	if (place)
		paths->conflicts.list[place - 1].time += conflict.time;
	else if (paths->conflicts.count < CONFLICTS_MAX)
		paths->table.profile.failed |=
			!array_push(&paths->conflicts, conflict) ||
			!hash_set(&paths->conflict_index, key,
				  (uint32_t)paths->conflicts.count);
}

struct profile paths_view(const struct paths *paths, enum measure measure)
{
	const struct series *series = &paths->series[measure];
	struct profile view = paths->table.profile;

	view.samples.list = series->spans.list;
	view.samples.count = series->spans.count;
	view.weight = series->total;
	return view;
}
