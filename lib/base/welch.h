/*
 * Welch's t-test: do two lists of measurements have different means? Several
 * independent tests can be added up, to test the sum of their differences.
 */
#ifndef WELCH_H
#define WELCH_H

#include "lib/base/base.h"

/* A zeroed struct is a sum of no tests. */
struct welch {
	double means[2];
	/* The variance of means[1] - means[0]. NaN if a list has one value. */
	double variance;
	/* variance squared, divided by the degrees of freedom */
	double satterthwaite;
};

/* Neither list may be empty. */
struct welch welch_of(double *const lists[2], const size_t counts[2]);

/* Add a test to a sum. The tests must have no measurements in common. */
void welch_add(struct welch *sum, const struct welch *part);

/* The two-sided p-value. NaN if a list has only one value. */
double welch_p(const struct welch *welch);

#endif
