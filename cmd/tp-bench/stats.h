/* How far measurements scatter. No list may be empty. */
#ifndef TP_SPREAD_H
#define TP_SPREAD_H

#include "lib/stats.h"

/* Of the sample; NaN for a single value. */
double stats_deviation(const double *values, size_t count);

/* Of sorted values, between the two nearest. The median is at 0.5. */
double stats_quantile(const double *sorted, size_t count, double share);

/* Student's interval. The ends are NaN for a single value. */
struct interval {
	double value, low, high;
};

struct interval stats_mean_interval(const double *values, size_t count,
				    double confidence);

/* For the mean of a over that of b: amounts from 0 up, measured in pairs. */
struct interval stats_ratio_interval(const double *a, const double *b,
				     size_t count, double confidence);

#endif
