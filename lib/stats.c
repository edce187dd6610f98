#include "lib/stats.h"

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
