#include "lib/base/stats.h"

#include <math.h>

#include "lib/base/array.h"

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

double stats_quantile(const double *sorted, size_t count, double share)
{
	const double position = share * (double)(count - 1);
	const size_t i = (size_t)position;

	return i + 1 < count ? sorted[i] + (position - (double)i) *
						   (sorted[i + 1] - sorted[i])
			     : sorted[i];
}

/* For whole degrees of freedom, the integral is a finite series. */
double stats_student_within(double t, size_t freedom)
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

uint64_t stats_percentile_rank(uint64_t count, unsigned percent)
{
	return count && percent ? (count * percent - 1) / 100 : 0;
}
