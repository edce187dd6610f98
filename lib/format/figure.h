/* One figure of a comparison: its old and new values, and its verdict. */
#ifndef FIGURE_H
#define FIGURE_H

#include "lib/base/clock.h"
#include "lib/format/json.h"

enum unit {
	UNIT_NANOSECONDS,
	UNIT_BYTES,
	UNIT_EVENTS,  /* cycles, cache misses and the like */
	UNIT_SAMPLES, /* a sample stands for this many, as in folded stacks */
};

/* More is slower, whatever the unit. The viewer relies on this order. */
enum change_verdict {
	CHANGE_INCONCLUSIVE,
	CHANGE_SAME,
	CHANGE_SLOWER,
	CHANGE_FASTER,
};

struct figure {
	enum unit unit;
	enum change_verdict verdict;
	double old, new;
	double noise;	/* the standard error of their difference, or NaN */
	char name[256]; /* untrusted */
};

/* An amount to three digits: "1.25 ms", "48.0 M". */
struct stamp format_amount(enum unit unit, double amount);

/* One of a figure's values. Memory is in MiB. */
struct stamp figure_format(const struct figure *figure, double value);

/* The change from old to new; infinite if only old is 0. */
double figure_percent(const struct figure *figure);

/* "slower", "faster", "same" or "inconclusive". */
const char *change_verdict_name(enum change_verdict verdict);

/* Add all but the name to an open object. */
void figure_write_json(struct json *json, const struct figure *figure);

/* A Markdown table of figures. The title, of the names' column, is trusted. */
void figure_start_table(FILE *out, const char *title);
void figure_print_row(FILE *out, const struct figure *figure);

/* End a table that leaves so many figures out. */
void figure_print_rest(FILE *out, size_t count);

#endif
