#include "cmd/tp-bench/stats.h"

#include <math.h>

/* The deviation of a[i] - slope * b[i] - offset, whose mean must be 0. */
static double residual_deviation(const double *a, const double *b, size_t count,
				 double slope, double offset)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++) {
		const double residual = a[i] - slope * b[i] - offset;

		sum += residual * residual;
	}
	return count > 1 ? sqrt(sum / (double)(count - 1)) : NAN;
}

/* Summing differences from the first value gives equal values exactly 0. */
double stats_deviation(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i] - *values;
	return residual_deviation(values, values, count, 0,
				  *values + sum / (double)count);
}

/* The critical value t is found by bisection, one bit at a time. */
static struct interval student_interval(double value, double deviation,
					size_t count, double confidence)
{
	double t = 0;

	for (int bit = 20; bit > -30 && count > 1; bit--)
		if (stats_student_within(t + ldexp(1, bit), count - 1) <=
		    confidence)
			t += ldexp(1, bit);

	const double margin = t * deviation / sqrt((double)count);

	return (struct interval){ value, value - margin, value + margin };
}

struct interval stats_mean_interval(const double *values, size_t count,
				    double confidence)
{
	return student_interval(stats_mean(values, count),
				stats_deviation(values, count), count,
				confidence);
}

struct interval stats_ratio_interval(const double *a, const double *b,
				     size_t count, double confidence)
{
	const double base = stats_mean(b, count);
	const double ratio = stats_mean(a, count) / base;
	struct interval interval = student_interval(
		ratio, residual_deviation(a, b, count, ratio, 0) / base, count,
		confidence);

	if (interval.low < 0)
		interval.low = 0;
	return interval;
}
