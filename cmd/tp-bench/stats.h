/* Deviations and confidence intervals. No list may be empty. */
#ifndef TP_STATS_H
#define TP_STATS_H

#include "lib/base/stats.h"

/* The sample standard deviation, which is NaN for a single value. */
double stats_deviation(const double *values, size_t count);

/* An estimate with its Student's t interval. One value gives NaN ends. */
struct interval {
	double value, low, high;
};

struct interval stats_mean_interval(const double *values, size_t count,
				    double confidence);

/*
 * The mean of a divided by the mean of b. The values must not be negative, and
 * a[i] and b[i] must be measured as a pair: whatever affects both of a pair,
 * such as a drift, then does not widen the interval.
 */
struct interval stats_ratio_interval(const double *a, const double *b,
				     size_t count, double confidence);

#endif
