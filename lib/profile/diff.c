#include "lib/profile/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/stats.h"
#include "lib/base/welch.h"
#include "lib/profile/match.h"

/*
 * The chance of a false alarm for the whole, and again for all functions
 * together. It is well under 5% because a machine's speed drifts, which makes
 * the runs of one side more alike than independent runs would be.
 */
#define FALSE_ALARM_RATE 0.005

/* The same for a change of the whole that changed functions account for. */
#define EXPLAINED_ALARM_RATE 0.05

/* A smaller share of the whole is no change, however sure we are of it. */
#define SMALLEST_SHARE 0.01

/* The variation between runs that is assumed for a side with only one run. */
#define ASSUMED_VARIATION 0.05

/* One side's charged weights: a row for each function, a column for each run.
 */
struct run_weights {
	double *cells; /* row 0 is the whole program */
	size_t runs;
	double per_sample; /* the mean weight of a sample; 0 for exact spans */
	double variation;  /* that is assumed if there is only one run */
};

static double assumed_variation(const struct profile_type *type)
{
	return type->assumed_variation > 0 ? type->assumed_variation
					   : ASSUMED_VARIATION;
}

static bool sum_runs(struct run_weights *out, const struct totals *totals)
{
	const struct profile *p = totals->profile;
	uint32_t *charged = calloc(p->stacks.count, sizeof *charged);

	*out = (struct run_weights){
		calloc(p->functions.count, p->runs * sizeof *out->cells),
		p->runs,
		p->type->has_spans ? 0
				   : (double)totals->all.weight /
					     (double)totals->all.samples,
		assumed_variation(p->type)
	};
	if (!charged || !out->cells) {
		free(charged);
		return false;
	}
	for (uint32_t i = 0; i < p->stacks.count; i++)
		if (totals->stacks[i].samples)
			charged[i] = totals_charged_function(p, i);
	for (size_t i = 0; i < p->samples.count; i++) {
		const struct profile_sample *s = &p->samples.list[i];
		const uint32_t process = p->threads.list[s->thread].process;
		double *column = out->cells + p->processes.list[process].run;

		column[0] += (double)s->weight;
		if (charged[s->stack])
			column[charged[s->stack] * out->runs] +=
				(double)s->weight;
	}
	free(charged);
	return true;
}

/*
 * The least variance that a side's mean can have. A count of samples varies as
 * a Poisson count does, even if a few runs happen to agree.
 */
static double least_variance(const struct run_weights *side, double mean)
{
	const double assumed = side->runs == 1 ? side->variation * mean : 0;

	return mean * side->per_sample / (double)side->runs + assumed * assumed;
}

struct judge {
	struct run_weights old, new;
	double *zeros;	 /* the row of a function that a side lacks */
	double whole[2]; /* the mean of the old runs, and of the new */
};

/*
 * The false alarms are shared out among the functions by their weight (a
 * weighted Bonferroni correction), so that thousands of rare functions do not
 * hide a change in a hot one. Returns the p-value.
 */
static double judge_change(const struct judge *judge, struct change *change,
			   double *old, double *new)
{
	struct welch test =
		welch_of((double *[]){ old, new },
			 (size_t[]){ judge->old.runs, judge->new.runs });
	const double least = least_variance(&judge->old, test.means[0]) +
			     least_variance(&judge->new, test.means[1]);
	const double share = (test.means[0] + test.means[1]) /
			     (judge->whole[0] + judge->whole[1]);

	/* That variance is not estimated, so it has endless degrees of freedom.
	 */
	if (!(test.variance > 0))
		test.satterthwaite = 0;
	if (!(test.variance > least))
		test.variance = least;
	change->old = test.means[0];
	change->new = test.means[1];
	change->noise = sqrt(test.variance);

	const double p = welch_p(&test);

	if (fabs(change->new - change->old) <
		    SMALLEST_SHARE * judge->whole[0] ||
	    p > FALSE_ALARM_RATE * share)
		change->verdict = CHANGE_SAME;
	else
		change->verdict = change->new > change->old ? CHANGE_SLOWER
							    : CHANGE_FASTER;
	return p;
}

/*
 * The whole has the noise of every function, so a few runs may prove that one
 * function changed and yet not prove it of the whole. If functions that changed
 * account for most of the difference, the whole needs less proof. That adds no
 * comparison to those that report a change.
 */
static void judge_whole(struct diff *diff, const struct judge *judge)
{
	struct change *whole = &diff->whole;
	const double p =
		judge_change(judge, whole, judge->old.cells, judge->new.cells);
	const double difference = whole->new - whole->old;
	double explained = 0;

	for (size_t i = 0; i < diff->functions.count; i++) {
		const struct change *change = &diff->functions.list[i];

		if (change->verdict != CHANGE_SAME)
			explained += change->new - change->old;
	}
	if (p <= EXPLAINED_ALARM_RATE &&
	    fabs(difference) >= SMALLEST_SHARE * whole->old &&
	    explained / difference > 0.5)
		whole->verdict = difference > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
}

struct change change_of(double *const values[2], const size_t runs[2])
{
	const struct judge judge = {
		.old = { .runs = runs[0], .variation = ASSUMED_VARIATION },
		.new = { .runs = runs[1], .variation = ASSUMED_VARIATION },
		.whole = { stats_mean(values[0], runs[0]),
			   stats_mean(values[1], runs[1]) },
	};
	struct change change = { 0 };

	judge_change(&judge, &change, values[0], values[1]);
	if (change.new == change.old)
		change.verdict = CHANGE_SAME;
	return change;
}

static double *row_of(const struct judge *judge, const struct run_weights *side,
		      uint32_t function)
{
	return function ? side->cells + function * side->runs : judge->zeros;
}

static bool add_function(struct diff *diff, const struct judge *judge,
			 uint32_t old, uint32_t new)
{
	struct change change = { old, new };

	if (!diff->old->functions[old].total.samples &&
	    !diff->new->functions[new].total.samples)
		return true;
	judge_change(judge, &change, row_of(judge, &judge->old, old),
		     row_of(judge, &judge->new, new));
	return array_push(&diff->functions, change);
}

static bool add_functions(struct diff *diff, const struct judge *judge)
{
	const size_t old_count = diff->old->profile->functions.count;
	uint32_t *matches = match_functions(diff->old, diff->new);
	bool *is_matched = calloc(old_count, sizeof *is_matched);
	bool ok = matches && is_matched;

	for (uint32_t i = 1; ok && i < diff->new->profile->functions.count;
	     i++) {
		is_matched[matches[i]] = true;
		ok = add_function(diff, judge, matches[i], i);
	}
	for (uint32_t i = 1; ok && i < old_count; i++)
		ok = is_matched[i] || add_function(diff, judge, i, 0);
	free(matches);
	free(is_matched);
	return ok;
}

static int by_importance(const void *first, const void *second)
{
	const struct change *a = first, *b = second;
	const double a_size = fabs(a->new - a->old),
		     b_size = fabs(b->new - b->old);

	if ((a->verdict == CHANGE_SAME) != (b->verdict == CHANGE_SAME))
		return a->verdict == CHANGE_SAME ? 1 : -1;
	if (a_size != b_size)
		return ORDER(b_size, a_size);
	return ORDER(key_of_pair(a->new_function, a->old_function),
		     key_of_pair(b->new_function, b->old_function));
}

static int check_sides(const struct totals *old, const struct totals *new)
{
	const char *old_label =
		profile_string(old->profile, old->profile->label);
	const char *new_label =
		profile_string(new->profile, new->profile->label);

	if (!old->all.weight || !new->all.weight)
		return fail("cannot compare: the %s has no samples",
			    old->all.weight ? "new profile" : "baseline");
	if (old->profile->unit != new->profile->unit ||
	    (old->profile->unit == UNIT_EVENTS &&
	     strcmp(old_label, new_label) != 0))
		return fail(
			"cannot compare a profile of %s with a baseline of %s; record both in the same way",
			new_label, old_label);
	return 0;
}

int diff_make(struct diff *diff, const struct totals *old,
	      const struct totals *new)
{
	const uint32_t old_runs = old->profile->runs,
		       new_runs = new->profile->runs;
	struct judge judge = { 0 };

	*diff = (struct diff){ old, new, old_runs > 1 && new_runs > 1 };
	if (check_sides(old, new))
		return STATUS_FAILURE;
	judge.zeros = calloc((size_t)old_runs + new_runs, sizeof *judge.zeros);
	judge.whole[0] = (double)old->all.weight / old_runs;
	judge.whole[1] = (double)new->all.weight / new_runs;

	const bool ok = judge.zeros && sum_runs(&judge.old, old) &&
			sum_runs(&judge.new, new) &&
			add_functions(diff, &judge);

	if (ok)
		judge_whole(diff, &judge);
	if (!diff->noise_is_known)
		warning("with only one run on a side, the noise between runs is unknown and is assumed to be %.0f%%; to measure it, record five runs of each",
			100 * assumed_variation(new->profile->type));
	array_sort(&diff->functions, by_importance);
	free(judge.zeros);
	free(judge.old.cells);
	free(judge.new.cells);
	return ok ? 0 : fail_memory();
}

void diff_free(struct diff *diff)
{
	free(diff->functions.list);
	*diff = (struct diff){ 0 };
}

static uint32_t copy_function(struct profile *to, const struct profile *from,
			      uint32_t function)
{
	struct profile_function f = from->functions.list[function];

	f.name = profile_intern_string(to, profile_string(from, f.name));
	f.file = profile_intern_string(to, profile_string(from, f.file));
	return profile_intern_function(to, f);
}

int diff_annotate(const struct diff *diff, struct profile *new)
{
	const struct profile *old = diff->old->profile;
	const size_t known = new->functions.count;
	const double whole = diff->whole.old;

	profile_set_baseline(
		new, 0,
		(struct profile_baseline){ 0, whole, 0, diff->whole.verdict });
	for (size_t i = 0; i < diff->functions.count; i++) {
		const struct change *change = &diff->functions.list[i];
		const struct function_totals *was =
			&diff->old->functions[change->old_function];
		const uint32_t function =
			change->new_function
				? change->new_function
				: copy_function(new, old, change->old_function);

		/* A function that is gone may have stood where another now
		 * stands. */
		if (!change->new_function && function < known &&
		    diff->new->functions[function].total.samples)
			continue;
		profile_set_baseline(
			new, function,
			(struct profile_baseline){
				(double)was->self.weight / old->runs,
				(double)was->total.weight / old->runs,
				change->old, change->verdict });
	}
	return profile_check(new);
}
