/* Statistics of measurements. No list may be empty. */
#ifndef STATS_H
#define STATS_H

#include "lib/base/base.h"

/* A change of less than this share is none, however sure we are of it. */
#define SMALLEST_CHANGE 0.005

void stats_sort(double *values, size_t count);
double stats_mean(const double *values, size_t count);

/* The chance that Student's variable lies within t of 0. */
double stats_student_within(double t, size_t freedom);

/*
 * Where a percentile lies among count sorted values, from 0: the first value
 * that at least this percentage of them do not exceed.
 */
uint64_t stats_percentile_rank(uint64_t count, unsigned percent);

#endif
