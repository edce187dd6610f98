/* The two-sample, two-sided Kolmogorov-Smirnov test. No list may be empty. */
#ifndef UTRACE_KS_H
#define UTRACE_KS_H

#include "lib/base/base.h"

/*
 * The statistic D of two sorted lists, multiplied by both counts to make it a
 * whole number.
 */
uint64_t ks_gap(const double *a, size_t a_count, const double *b,
		size_t b_count);

enum {
	/* with a longer list, the p-value is approximated */
	KS_EXACT_MAX = 10000,
};

/* The p-value of a result of ks_gap(). */
double ks_p(uint64_t gap, size_t a_count, size_t b_count);

#endif
