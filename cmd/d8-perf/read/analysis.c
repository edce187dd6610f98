#include "cmd/d8-perf/read/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/d8-perf/read/target-file.h"
#include "cmd/d8-perf/v8/kinds.h"
#include "lib/base/message.h"

static int begin_first_run(struct analysis *analysis,
			   struct run_description run)
{
	struct profile *profile = &analysis->profile;
	struct stat st;

	if (profile_init(profile, run.format == FORMAT_FOLDED
					  ? &folded_profile_type
					  : &javascript_profile_type))
		return STATUS_FAILURE;
	profile->label = profile_intern_string(profile, run.event);
	profile->unit = run.unit;
	profile->has_times = run.format != FORMAT_FOLDED;
	analysis->format = run.format;
	analysis->rate_hz = NAN;
	/* The run began no later than this. A jitdump has the exact date. */
	if (!stat(run.path, &st))
		analysis->date = modification_time(&st);
	return 0;
}

int analysis_begin_run(struct analysis *analysis, struct run_description run)
{
	struct profile *profile = &analysis->profile;

	strvec_add(&analysis->paths, "%s", run.path);
	if (strvec_check(&analysis->paths))
		return STATUS_FAILURE;
	if (!profile->type)
		return begin_first_run(analysis, run);

	const char *event = profile_string(profile, profile->label);

	if (run.format != analysis->format || run.unit != profile->unit ||
	    strcmp(run.event, event) != 0)
		return fail(
			"%s has samples of %s, but the runs before it have %s; keep them in separate folders",
			run.path, run.event, event);
	profile->runs++;
	return 0;
}

struct position analysis_position(const struct analysis *analysis,
				  uint32_t frame)
{
	const struct profile *profile = &analysis->profile;
	const struct profile_frame *f = &profile->frames.list[frame];

	if (frame < analysis->positions.count)
		return analysis->positions.list[frame];
	return (struct position){ profile->functions.list[f->function].file,
				  f->line };
}

void analysis_fill_positions(struct analysis *analysis)
{
	struct profile *profile = &analysis->profile;

	while (!profile->failed &&
	       analysis->positions.count < profile->frames.count) {
		const struct position position = analysis_position(
			analysis, (uint32_t)analysis->positions.count);

		profile->failed = !array_push(&analysis->positions, position);
	}
}

uint32_t analysis_add_frame(struct analysis *analysis, uint32_t function,
			    struct position position)
{
	struct profile *profile = &analysis->profile;
	const bool is_inlined =
		position.file != profile->functions.list[function].file;
	const struct profile_frame frame = { function,
					     is_inlined ? 0 : position.line };

	analysis_fill_positions(analysis);
	if (!profile->failed && array_push(&analysis->positions, position) &&
	    array_push(&profile->frames, frame))
		return (uint32_t)profile->frames.count - 1;
	profile->failed = true;
	return 0;
}

void analysis_add_original(struct analysis *analysis, uint32_t file,
			   const char *text)
{
	const uint32_t number = names_add(&analysis->texts, text, SIZE_MAX);

	analysis->profile.failed |=
		analysis->texts.failed ||
		(number && !hash_set(&analysis->originals, file, number));
}

const char *analysis_original(const struct analysis *analysis, uint32_t file)
{
	return names_get(&analysis->texts,
			 hash_get(&analysis->originals, file));
}

void analysis_add_idle(struct analysis *analysis, uint32_t thread, int64_t time)
{
	analysis->profile.failed |= !array_push(
		&analysis->idle_moments, (struct idle_moment){ time, thread });
}

void analysis_free(struct analysis *analysis)
{
	profile_destroy(&analysis->profile);
	hash_free(&analysis->children_without_dump);
	strvec_free(&analysis->paths);
	free(analysis->positions.list);
	free(analysis->idle_moments.list);
	names_free(&analysis->texts);
	hash_free(&analysis->originals);
	*analysis = (struct analysis){ 0 };
}
