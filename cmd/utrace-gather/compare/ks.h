/* The two-sided Kolmogorov-Smirnov test. No list may be empty. */
#ifndef UTRACE_KS_H
#define UTRACE_KS_H

#include "lib/base/base.h"

/* Of sorted values: the statistic times both counts, and so a whole number. */
uint64_t ks_gap(const double *a, size_t a_count, const double *b,
		size_t b_count);

enum {
	KS_EXACT_MAX = 10000, /* values on a side; beyond, p is the limit's */
};

double ks_p(uint64_t gap, size_t a_count, size_t b_count);

#endif
