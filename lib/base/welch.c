#include "lib/base/welch.h"

#include <math.h>

#include "lib/base/stats.h"

/* Further degrees of freedom cost time, and hardly change the p-value. */
enum {
	FREEDOM_MAX = 1000,
};

struct welch welch_of(double *const lists[2], const size_t counts[2])
{
	struct welch welch = { 0 };
	double squares[2] = { 0 }, noise = 0;

	for (int i = 0; i < 2; i++) {
		const double count = (double)counts[i];
		const double mean = stats_mean(lists[i], counts[i]);

		for (size_t k = 0; k < counts[i]; k++)
			squares[i] +=
				(lists[i][k] - mean) * (lists[i][k] - mean);

		const double variance =
			count > 1 ? squares[i] / (count - 1) / count : NAN;

		welch.means[i] = mean;
		welch.variance += variance;
		noise += variance * variance / (count - 1);
	}

	/*
	 * A few values may agree by chance, which would make Welch's variance
	 * far too small. Student's pooled variance is therefore the minimum.
	 */
	const double a = (double)counts[0], b = (double)counts[1];
	const double pooled =
		(squares[0] + squares[1]) / (a + b - 2) * (1 / a + 1 / b);
	const double scale =
		pooled > welch.variance ? pooled / welch.variance : 1;

	welch.variance *= scale;
	welch.satterthwaite = noise * scale * scale;
	return welch;
}

void welch_add(struct welch *sum, const struct welch *part)
{
	sum->means[0] += part->means[0];
	sum->means[1] += part->means[1];
	sum->variance += part->variance;
	sum->satterthwaite += part->satterthwaite;
}

double welch_p(const struct welch *welch)
{
	const double difference = fabs(welch->means[1] - welch->means[0]);

	if (isnan(welch->variance))
		return NAN;
	if (welch->variance == 0)
		return difference == 0;

	const double freedom =
		welch->variance * welch->variance / welch->satterthwaite;
	const double within = stats_student_within(
		difference / sqrt(welch->variance),
		freedom < FREEDOM_MAX ? (size_t)(freedom + 0.5) : FREEDOM_MAX);

	return within < 1 ? 1 - within : 0;
}
