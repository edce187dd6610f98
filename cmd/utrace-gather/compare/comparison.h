/*
 * Compares two builds of the driver (aliases) statistically: event by event,
 * and by the total of each loop. In every array of two, alias a comes first.
 * Times are in nanoseconds.
 */
#ifndef UTRACE_COMPARISON_H
#define UTRACE_COMPARISON_H

#include "cmd/utrace-gather/compare/selection.h"
#include "lib/base/welch.h"
#include "lib/format/figure.h"

enum effect {
	EFFECT_NONE,
	EFFECT_HELPED,
	EFFECT_HURT,
	EFFECTS,
};

/* A number of events, and the sum of their means under each alias. */
struct total {
	size_t count;
	double times[2];
};

/* The time of all selected events of a loop, compared over the loops. */
struct loop_total {
	struct welch test;
	double medians[2];
	double p; /* NaN if it was not tested */
	enum effect effect;
};

struct workload {
	const char *name;
	char left_out[160]; /* why it is not compared; empty if it is */
	struct series series[2];
	bool has_failed_loop[2];
	bool has_too_few_loops;
	/* also if the aliases differ in their number of events */
	bool has_loop_total;
	struct total all, by_effect[EFFECTS];
	struct loop_total loop_total;
};

/* The result for one event. The statistic is the D of Kolmogorov-Smirnov. */
struct change {
	uint32_t workload, event;
	enum effect effect;
	double means[2], statistic, p;
};

struct comparison {
	struct reader *reader;
	struct selection *selection;
	const char *const *aliases;
	double fail_over; /* a percentage, or NaN */

	ARRAY(struct workload) workloads;
	ARRAY(struct change) changes; /* by workload and event */
	struct total all, by_effect[EFFECTS];
	struct loop_total loop_total; /* of the tested workloads together */
	size_t tested; /* workloads whose loop total was tested */
	/* workloads in which nothing can be significant */
	size_t with_too_few_loops;
	size_t selected;      /* events that the filter passed */
	double *durations[2]; /* scratch space for one event's measurements */
	/* scratch space for one workload's loop totals */
	double *round_totals[2];
};

/* Read and test every workload. Call comparison_free() after a failure too. */
int comparison_make(struct comparison *c, struct reader *reader,
		    struct selection *selection, const char *const aliases[2],
		    double fail_over);
void comparison_free(struct comparison *c);

/*
 * The change from times[0] to times[1]. It is infinite if only times[0] is 0.
 */
double percent_between(const double times[2]);

/*
 * The net change of the helped and hurt events, in percent of the total time.
 */
double comparison_net_percent(const struct comparison *c);

/*
 * Whether any hurt event is still significant after correcting for the number
 * of events tested.
 */
bool comparison_has_significant_hurt_event(const struct comparison *c);

/* Whether a loop total is past --fail-over, but noise might explain that. */
bool comparison_is_inconclusive(const struct comparison *c,
				const struct loop_total *total);

/* A total that was not tested is inconclusive. */
enum change_verdict comparison_verdict(const struct comparison *c,
				       const struct loop_total *total);
enum change_verdict effect_verdict(enum effect effect);

/* Mesa's words for an event: "unchanged", "helped" or "hurt". */
const char *effect_name(enum effect effect);

/* The measurements and parameters behind a change. */
struct change_detail {
	const struct workload *workload;
	const struct params *params[2];
	const double *durations[2];
	size_t counts[2];
};

/*
 * The detail is valid until the next call. Returns false after an error or a
 * stop request.
 */
bool comparison_load_detail(const struct comparison *c,
			    const struct change *change,
			    struct change_detail *out);

#endif
