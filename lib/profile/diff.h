/*
 * Did a program get slower or faster, and in which functions? Each side is a
 * profile of one or more runs. Figures are weights per run. Each sample counts
 * for exactly one function (see totals_charged_function()), so the functions
 * add up to the whole.
 */
#ifndef PROFILE_DIFF_H
#define PROFILE_DIFF_H

#include "lib/profile/totals.h"

/* A function of either profile or of both, or else the whole program. */
struct change {
	uint32_t old_function, new_function; /* 0 on a side that lacks it */
	double old, new;
	double noise; /* the standard error of their difference */
	enum change_verdict verdict;
};

struct diff {
	const struct totals *old, *new; /* borrowed */
	bool noise_is_known;		/* both sides have several runs */
	struct change whole;
	/* Those that changed come first; then all go by their difference. */
	ARRAY(struct change) functions;
};

/* Call diff_free() even if this fails. */
int diff_make(struct diff *diff, const struct totals *old,
	      const struct totals *new);
void diff_free(struct diff *diff);

/* Judge one exact figure, such as a frame time, of which each run has a value.
 */
struct change change_of(double *const values[2], const size_t runs[2]);

/*
 * Give the new profile its baselines, for a differential graph. This adds the
 * functions that are gone.
 */
int diff_annotate(const struct diff *diff, struct profile *new);

#endif
