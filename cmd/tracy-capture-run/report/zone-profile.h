/*
 * Zones as a profile, for the page, folded stacks and comparisons. A stack is
 * the zones that are open on a track, and weighs their innermost's self time.
 */
#ifndef TRACY_ZONE_PROFILE_H
#define TRACY_ZONE_PROFILE_H

#include "cmd/tracy-capture-run/read/decoder.h"
#include "cmd/tracy-capture-run/report/rows.h"
#include "cmd/tracy-capture-run/report/slow-frames.h"
#include "lib/profile/profile.h"

/* Initialise the profile with zone_profile_type, and zero the rest. */
struct zone_profile {
	struct profile profile;
	/*
	 * Whether to keep a sample for each period of time, and marks for the
	 * frames. Otherwise a stack has one sample in each recording.
	 */
	bool keeps_times;

	/* The rest is private, and is about the recording being added. */
	const struct decoder *decoder;
	uint32_t process;
	int64_t offset, next_offset; /* recordings are put one after another */
	ARRAY(int64_t) edges;	     /* of the periods, in order */
	size_t period;		     /* the last that was used */
	ARRAY(uint32_t) stacks;	     /* by path */
	ROWS(struct latest_sample) latest;
};

extern const struct profile_type zone_profile_type;

/*
 * Add a recording's self times, decoded FOR_PATHS. Running out of memory is
 * left for profile_check() to report.
 */
void zone_profile_begin(struct zone_profile *zones,
			const struct decoder *decoder,
			const struct slow_frames *slow);
void zone_profile_add(struct zone_profile *zones,
		      const struct tracy_event *event);

void zone_profile_free(struct zone_profile *zones);

#endif
