#include "lib/stats.h"

#include <math.h>

#include "lib/array.h"

static int by_value(const void *a, const void *b)
{
	return ORDER(*(const double *)a, *(const double *)b);
}

void stats_sort(double *values, size_t count)
{
	sort(values, count, sizeof *values, by_value);
}

double stats_mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

/* Of a[i] - slope * b[i] - offset, which has to be 0 on average. */
static double deviation_from(const double *a, const double *b, size_t count,
			     double slope, double offset)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++) {
		const double rest = a[i] - slope * b[i] - offset;

		sum += rest * rest;
	}
	return count > 1 ? sqrt(sum / (double)(count - 1)) : NAN;
}

/* The mean is taken from the first value on, so that equal ones give just 0. */
double stats_deviation(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i] - *values;
	return deviation_from(values, values, count, 0,
			      *values + sum / (double)count);
}

double stats_quantile(const double *sorted, size_t count, double share)
{
	const double place = share * (double)(count - 1);
	const size_t i = (size_t)place;

	return i + 1 < count ? sorted[i] + (place - (double)i) *
						   (sorted[i + 1] - sorted[i])
			     : sorted[i];
}

/* The chance that Student's variable lies within t of 0: a finite series. */
static double chance_within(double t, size_t freedom)
{
	const bool odd = freedom % 2;
	const double tangent = t / sqrt((double)freedom);
	const double cosine = 1 / sqrt(1 + tangent * tangent);
	double term = tangent * cosine * (odd ? cosine : 1), sum = 0;

	for (size_t k = 2 + odd; k <= freedom; k += 2) {
		sum += term;
		term *= cosine * cosine * (double)(k - 1) / (double)k;
	}
	return odd ? (atan(tangent) + sum) * M_2_PI : sum;
}

static struct interval surround(double value, double deviation, size_t count,
				double confidence)
{
	double t = 0;

	for (int bit = 20; bit > -30 && count > 1; bit--)
		if (chance_within(t + ldexp(1, bit), count - 1) <= confidence)
			t += ldexp(1, bit);

	const double reach = t * deviation / sqrt((double)count);

	return (struct interval){ value, value - reach, value + reach };
}

struct interval stats_mean_interval(const double *values, size_t count,
				    double confidence)
{
	return surround(stats_mean(values, count),
			stats_deviation(values, count), count, confidence);
}

/* What the two of a pair have in common, such as a drift, cancels out. */
struct interval stats_ratio_interval(const double *a, const double *b,
				     size_t count, double confidence)
{
	const double base = stats_mean(b, count);
	const double ratio = stats_mean(a, count) / base;
	struct interval interval =
		surround(ratio, deviation_from(a, b, count, ratio, 0) / base,
			 count, confidence);

	if (interval.low < 0)
		interval.low = 0;
	return interval;
}

static uint64_t gap_at(uint64_t i, uint64_t j, size_t a_count, size_t b_count)
{
	return i * b_count > j * a_count ? i * b_count - j * a_count
					 : j * a_count - i * b_count;
}

uint64_t stats_ks_gap(const double *a, size_t a_count, const double *b,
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
 * Drawing the n + m values in a random order is a walk over a grid. This sums
 * the chances of its first steps onto a gap so wide; nothing is subtracted, so
 * a tiny p stays exact. A row holds the chances of arriving from the one
 * before.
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

/* Kolmogorov's limit, with Stephens's correction. */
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

double stats_ks_p(uint64_t gap, size_t a_count, size_t b_count)
{
	const double p = a_count > KS_EXACT_MAX || b_count > KS_EXACT_MAX
				 ? approximate(gap, a_count, b_count)
				 : walk_grid(gap, a_count, b_count);

	return p < 1 ? p : 1;
}
