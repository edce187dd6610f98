#include "cmd/tp-bench/stats.h"

#include <math.h>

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

static struct interval surround(double value, double deviation, size_t count,
				double confidence)
{
	double t = 0;

	for (int bit = 20; bit > -30 && count > 1; bit--)
		if (stats_student_within(t + ldexp(1, bit), count - 1) <=
		    confidence)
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
