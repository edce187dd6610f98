/* Two aliases side by side, event by event. Times are nanoseconds. */
#ifndef UTRACE_COMPARISON_H
#define UTRACE_COMPARISON_H

#include "cmd/utrace-gather/compare/selection.h"
#include "lib/base/welch.h"

enum effect {
	EFFECT_NONE,
	EFFECT_HELPED,
	EFFECT_HURT,
	EFFECTS,
};

/* Sums of the events' means, on each side. */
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
	char fault[160]; /* why it is left out; or empty */
	struct side sides[2];
	bool has_failed_loop[2];
	bool has_too_few_loops;
	bool has_loop_total; /* even if it is left out for its number of events
			      */
	struct total all, by_effect[EFFECTS];
	struct loop_total loop_total;
};

struct change {
	uint32_t workload, event;
	enum effect effect;
	double means[2], statistic, p;
};

struct comparison {
	struct selection *selection;
	ARRAY(struct workload) workloads;
	ARRAY(struct change) changes; /* by workload and event */
	struct total all, by_effect[EFFECTS];
	struct loop_total loop_total; /* of the tested workloads together */
	size_t tested;	    /* workloads whose loop total was tested */
	size_t hopeless;    /* workloads with too few loops to show anything */
	size_t selected;    /* events that the filter passed */
	double *lengths[2]; /* room for the measurements of any event */
	double *round_totals[2]; /* room for the loop totals of any workload */
};

/* Free it either way. */
int comparison_make(struct comparison *c, struct selection *selection);
void comparison_free(struct comparison *c);

/* From the first to the second. Infinite from 0 to anything else. */
double percent_between(const double times[2]);

/* What the helped and the hurt together add to the time of all, in percent. */
double comparison_net_percent(const struct comparison *c);

/* Whether a hurt event stands out even among so many events that were tested.
 */
bool comparison_has_sure_hurt(const struct comparison *c);

/* Whether a loop total is past --fail-over, but noise might explain that. */
bool comparison_is_inconclusive(const struct comparison *c,
				const struct loop_total *total);

/* "unchanged", "helped", "hurt" or "inconclusive". */
const char *comparison_verdict(const struct comparison *c,
			       const struct loop_total *total);
const char *effect_name(enum effect effect);

/* All about a change. */
struct close_up {
	const struct workload *workload;
	const struct params *params[2];
	const double *lengths[2];
	size_t counts[2];
};

/* It lasts until the next. False after an error or a stop request. */
bool comparison_look_at(const struct comparison *c, const struct change *change,
			struct close_up *out);

/* gate.c */

/* Warn of all that could not be judged, and return the number of warnings. */
size_t gate_warn(const struct comparison *c);

/* Apply --fail-over and --strict, and return the exit status. */
int gate_decide(const struct comparison *c, size_t unjudged);

/* compare-print.c */
int comparison_print(FILE *out, const struct comparison *c);

/* compare-export.c */
int comparison_write_csv(FILE *out, const struct comparison *c);
int comparison_write_json(struct json *json, const struct comparison *c);
int comparison_write_page(FILE *out, const struct comparison *c);

#endif
