#include "cmd/d8-perf/read/analysis.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/d8-perf/v8/kinds.h"
#include "lib/base/clock.h"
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
		analysis->date =
			st.st_mtim.tv_sec * NS_PER_SECOND + st.st_mtim.tv_nsec;
	return 0;
}

int analysis_begin_run(struct analysis *analysis, struct run_description run)
{
	struct profile *profile = &analysis->profile;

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

void analysis_free(struct analysis *analysis)
{
	profile_destroy(&analysis->profile);
	hash_free(&analysis->children_without_dump);
	*analysis = (struct analysis){ 0 };
}
