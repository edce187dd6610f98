/* Statistics of measurements. No list may be empty. */
#ifndef STATS_H
#define STATS_H

#include "lib/base/base.h"

/* A relative change below this is never reported, even if it is significant. */
#define SMALLEST_CHANGE 0.005

void stats_sort(double *values, size_t count);
double stats_mean(const double *values, size_t count);

/* Interpolates between the two nearest values. A share of 0.5 is the median. */
double stats_quantile(const double *sorted, size_t count, double share);

/* The chance that Student's variable lies within t of 0. */
double stats_student_within(double t, size_t freedom);

/*
 * Where a percentile lies among count sorted values, from 0: the first value
 * that at least this percentage of them do not exceed.
 */
uint64_t stats_percentile_rank(uint64_t count, unsigned percent);

#endif
