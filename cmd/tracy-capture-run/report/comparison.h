/*
 * Compare two sets of runs: the self times of their zones, and the lengths of
 * their frames. A run gives one figure for each, however many zones it has.
 */
#ifndef TRACY_COMPARISON_H
#define TRACY_COMPARISON_H

#include "cmd/tracy-capture-run/report/stats.h"
#include "lib/format/verdict.h"
#include "lib/profile/diff.h"

/* The recordings of one side. */
struct side {
	struct zone_profile zones;
	struct totals totals;
	ARRAY(struct frame_runs) frame_sets;
};

/* Add the frames of a recording whose zones were just added to the side. */
int side_add_frames(struct side *side, const struct tracy_stats *stats);
void side_free(struct side *side);

struct tracy_comparison {
	struct diff diff;
	ARRAY(struct frame_change) frames;
};

/* Both sides need their totals. Call tracy_comparison_free() even if this
 * fails. */
int tracy_comparison_make(struct tracy_comparison *c, const struct side *old,
			  const struct side *new);
void tracy_comparison_free(struct tracy_comparison *c);

/* The verdict gets the time in all zones, and the mean of each set of frames.
 */
void tracy_comparison_print(FILE *out, const struct tracy_comparison *c,
			    struct verdict *verdict);
void tracy_comparison_write(struct json *json, const struct tracy_comparison *c,
			    const struct verdict *verdict);

#endif
