/* Two aliases side by side, event by event. Times are nanoseconds. */
#ifndef UTRACE_COMPARISON_H
#define UTRACE_COMPARISON_H

#include "cmd/utrace-gather/selection.h"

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

struct workload {
	const char *name;
	char fault[160]; /* why it is left out; or empty */
	struct side sides[2];
	struct total all, by_effect[EFFECTS];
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
	size_t hopeless;    /* workloads with too few loops to show anything */
	double *lengths[2]; /* room for the measurements of any event */
};

/* Free it either way. */
int comparison_make(struct comparison *c, struct selection *selection);
void comparison_free(struct comparison *c);

/* From the first to the second. Infinite from 0 to anything else. */
double percent_between(const double times[2]);

/* What the helped and the hurt together add to the time of all, in percent. */
double comparison_net_percent(const struct comparison *c);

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

/* compare-print.c */
int comparison_print(FILE *out, const struct comparison *c);

/* compare-export.c */
int comparison_write_csv(FILE *out, const struct comparison *c);
int comparison_write_json(struct json *json, const struct comparison *c);
int comparison_write_page(FILE *out, const struct comparison *c);

#endif
