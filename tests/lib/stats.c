/* The statistics, against SciPy's values and published tables. */
#include <math.h>

#include "cmd/tp-bench/stats.h"
#include "cmd/utrace-gather/compare/ks.h"
#include "lib/base/welch.h"
#include "tests/support/test.h"

static size_t read_sorted(char **rest, double *values)
{
	size_t count = 0;

	do
		values[count++] = strtod(*rest, rest);
	while (*(*rest)++ == ',');
	stats_sort(values, count);
	return count;
}

TEST(ks_agrees_with_the_reference)
{
	FILE *file = fopen(SOURCE_ROOT "/tests/data/ks-reference.tsv", "r");
	char line[8192];
	int count = 0;

	ck_assert(fgets(line, sizeof line, file));
	for (; fgets(line, sizeof line, file); count++) {
		double a[200], b[200];
		char *rest = line;
		const size_t n = read_sorted(&rest, a),
			     m = read_sorted(&rest, b);
		const uint64_t gap = ks_gap(a, n, b, m);
		const double exact = strtod(strrchr(rest, '\t'), NULL);

		ck_assert_double_eq_tol((double)gap / (double)(n * m),
					strtod(rest, NULL), 1e-15);
		ck_assert_double_eq_tol(ks_p(gap, n, m) / exact, 1, 1e-12);
	}
	ck_assert_int_eq(count, 42);
	fclose(file);
}

static const char *const statistics[] = { "0.002", "0.008", "0.015", "0.02",
					  "0.03" };

TEST_STRINGS(approximate_ks_agrees_with_exact_where_they_meet, statistics)
{
	const size_t n = KS_EXACT_MAX;
	const uint64_t gap = (uint64_t)(strtod(statistics[row], NULL) * 1e8);

	ck_assert_double_eq_tol(ks_p(gap, n, n + 1) / ks_p(gap, n, n - 1), 1,
				0.05);
}

/*
 * Both lists have a variance of 1, so t has 4 degrees of freedom and a standard
 * error of the root of 2/3. The table has 2.776 for a p of 0.05; for the sum of
 * two such tests, with 8 degrees, it has 2.306.
 */
TEST(welch_agrees_with_students_table)
{
	const double one = 2.776 * sqrt(2.0 / 3), two = 2.306 * sqrt(4.0 / 3);
	double a[] = { 1, 2, 3 }, b[] = { 1 + one, 2 + one, 3 + one };
	struct welch sum = welch_of((double *[]){ a, b }, (size_t[]){ 3, 3 });
	const struct welch single =
		welch_of((double *[]){ a, b }, (size_t[]){ 3, 1 });

	ck_assert_double_eq_tol(welch_p(&sum), 0.05, 1e-4);
	ck_assert(isnan(welch_p(&single)));
	for (size_t i = 0; i < LENGTH(b); i++)
		b[i] = a[i] + two - one;

	const struct welch part =
		welch_of((double *[]){ a, b }, (size_t[]){ 3, 3 });

	welch_add(&sum, &part);
	ck_assert_double_eq_tol(welch_p(&sum), 0.05, 1e-4);
}

static const struct {
	const char *name;
	size_t count;
	double confidence, t;
} quantiles[] = {
	{ "2 values at 95%", 2, 0.95, 12.706 },
	{ "3 values at 95%", 3, 0.95, 4.303 },
	{ "4 values at 99%", 4, 0.99, 5.841 },
	{ "10 values at 95%", 10, 0.95, 2.262 },
	{ "10 values at 99.5%", 10, 0.995, 3.690 },
	{ "121 values at 95%", 121, 0.95, 1.980 },
};

TEST_ROWS(interval_has_students_width, quantiles)
{
	const size_t count = quantiles[row].count;
	double values[121];

	for (size_t i = 0; i < count; i++)
		values[i] = (double)i;

	const struct interval mean =
		stats_mean_interval(values, count, quantiles[row].confidence);

	ck_assert_double_eq(mean.value, (double)(count - 1) / 2);
	ck_assert_double_eq_tol((mean.high - mean.value) /
					sqrt((double)(count + 1) / 12),
				quantiles[row].t, 0.001);
}

TEST(single_value_has_no_spread_and_quantiles_interpolate)
{
	const double values[] = { 1, 2, 4, 10 };

	ck_assert(isnan(stats_mean_interval(values, 1, 0.95).low));
	ck_assert_double_eq(stats_quantile(values, 1, 0.5), 1);
	ck_assert_double_eq(stats_quantile(values, 4, 0.5), 3);
	ck_assert_double_eq(stats_quantile(values, 4, 1), 10);
}

TEST(equal_values_have_no_deviation)
{
	double values[10];

	for (size_t i = 0; i < LENGTH(values); i++)
		values[i] = 0.44;
	ck_assert_double_eq(stats_deviation(values, LENGTH(values)), 0);
}

/* Student's t is 12.706 here, and the standard error 0.5. */
TEST(ratio_is_never_negative)
{
	const struct interval ratio = stats_ratio_interval(
		(double[]){ 1, 3 }, (double[]){ 2, 2 }, 2, 0.95);

	ck_assert_double_eq(ratio.low, 0);
	ck_assert_double_eq_tol(ratio.high, 7.353, 0.001);
}

TEST(drift_that_pairs_share_does_not_widen_a_ratio)
{
	const struct interval ratio = stats_ratio_interval(
		(double[]){ 11, 22, 33 }, (double[]){ 10, 20, 30 }, 3, 0.95);

	ck_assert_double_eq_tol(ratio.low, 1.1, 1e-12);
	ck_assert_double_eq_tol(ratio.high, 1.1, 1e-12);
}
