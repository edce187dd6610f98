#include "cmd/utrace-gather/compare/ks.h"

#include <math.h>

static uint64_t gap_at(uint64_t i, uint64_t j, size_t a_count, size_t b_count)
{
	return i * b_count > j * a_count ? i * b_count - j * a_count
					 : j * a_count - i * b_count;
}

uint64_t ks_gap(const double *a, size_t a_count, const double *b,
		size_t b_count)
{
	uint64_t widest = 0;

	for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
		const double value = a[i] < b[j] ? a[i] : b[j];

		while (i < a_count && a[i] <= value)
			i++;
		while (j < b_count && b[j] <= value)
			j++;
		if (gap_at(i, j, a_count, b_count) > widest)
			widest = gap_at(i, j, a_count, b_count);
	}
	return widest;
}

/*
 * The exact p-value. A random order of the n + m values is a walk over an n by
 * m grid. Sum the probability of each step that first reaches the given gap.
 * Nothing is subtracted, so a tiny p stays accurate. row[j] is the probability
 * of entering column j from the previous row.
 */
static double walk_grid(uint64_t gap, size_t n, size_t m)
{
	double row[KS_EXACT_MAX + 1], p = 0;
	size_t first = 0, end = 1;

	row[0] = 1;
	for (size_t i = 0; i <= n; i++) {
		double from_left = 0;

		for (size_t j = first; j <= m && (j < end || from_left > 0);
		     j++) {
			double here = from_left + (j < end ? row[j] : 0);

			if (here < 1e-300 || gap_at(i, j, n, m) >= gap) {
				p += here < 1e-300 ? 0 : here;
				here = 0;
				first += j == first;
			}
			if (i < n || j < m)
				here /= (double)(n - i + m - j);
			row[j] = here * (double)(n - i);
			from_left = here * (double)(m - j);
			end += j == end;
		}
	}
	return p;
}

/* Kolmogorov's asymptotic p-value, with Stephens's correction. */
static double approximate(uint64_t gap, size_t n, size_t m)
{
	const double product = (double)n * (double)m;
	const double root = sqrt(product / (double)(n + m));
	const double x = (root + 0.12 + 0.11 / root) * (double)gap / product;
	double p = 0;

	for (int k = 30; k > 0; k--)
		p = 2 * exp(-2 * k * k * x * x) - p;
	return x < 0.2 ? 1 : p;
}

double ks_p(uint64_t gap, size_t a_count, size_t b_count)
{
	const double p = a_count > KS_EXACT_MAX || b_count > KS_EXACT_MAX
				 ? approximate(gap, a_count, b_count)
				 : walk_grid(gap, a_count, b_count);

	return p < 1 ? p : 1;
}
