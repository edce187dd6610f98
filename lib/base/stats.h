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

#endif
