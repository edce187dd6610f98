/* Statistics of measurements. No list may be empty. */
#ifndef STATS_H
#define STATS_H

#include "lib/base.h"

/* A change of less than this share is none, however sure we are of it. */
#define SMALLEST_CHANGE 0.005

void stats_sort(double *values, size_t count);
double stats_mean(const double *values, size_t count);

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

/*
 * The two-sided Kolmogorov-Smirnov test of sorted values. The gap is the
 * statistic times both counts, and so a whole number.
 */
uint64_t stats_ks_gap(const double *a, size_t a_count, const double *b,
		      size_t b_count);

enum {
	KS_EXACT_MAX = 10000, /* values on a side; beyond, p is the limit's */
};

double stats_ks_p(uint64_t gap, size_t a_count, size_t b_count);

#endif
