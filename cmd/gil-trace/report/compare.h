/* Compares the waiting in two traces, by the function that held the GIL. */
#ifndef GIL_COMPARE_H
#define GIL_COMPARE_H

#include "cmd/gil-trace/analyse/paths.h"
#include "lib/profile/diff.h"

/* A zeroed comparison may be freed. */
struct comparison {
	struct compared_side {
		struct profile profile; /* it owns only its samples */
		struct totals totals;
	} old, new;
	struct diff diff;
};

/* The old times are multiplied by the scale. The paths must outlive the result.
 */
int gil_comparison_make(struct comparison *comparison, const struct paths *old,
			double scale, const struct paths *new);
void gil_comparison_free(struct comparison *comparison);

#endif
