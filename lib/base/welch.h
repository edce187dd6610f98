/* Welch's t-test of the difference between two means, or of a sum of such. */
#ifndef UTRACE_WELCH_H
#define UTRACE_WELCH_H

#include "lib/base/base.h"

/* A zeroed one is an empty sum. */
struct welch {
	double means[2];
	double variance; /* of the difference; NaN if a list has one value */
	double satterthwaite; /* variance squared, over the degrees of freedom
			       */
};

/* Neither list may be empty. */
struct welch welch_of(double *const lists[2], const size_t counts[2]);

/* The parts of a sum must be independent. */
void welch_add(struct welch *sum, const struct welch *part);

/* Two-sided. NaN if the variance is. */
double welch_p(const struct welch *welch);

#endif
