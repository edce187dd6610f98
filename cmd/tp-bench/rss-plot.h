/* Resident memory over time, in constant space. A zeroed one is empty. */
#ifndef TP_CURVE_H
#define TP_CURVE_H

#include <stdio.h>

#include "lib/base.h"

/* Seconds between looks, which take microseconds and stop no one. */
#define CURVE_STEP 0.02

enum {
	CURVE_WIDTH = 64,
};

struct curve {
	int64_t bytes[CURVE_WIDTH]; /* the most in each stretch of time */
	size_t count;
	unsigned doublings; /* of a stretch, which is a step at first */
	int64_t last;
	double seconds;
};

void curve_add(struct curve *curve, double seconds, int64_t bytes);

/* The largest reading so far, or 0 if there is none. */
int64_t curve_peak(const struct curve *curve);

/* Up to the top, if that is more than all that was seen. Too short, it is left
 * out. */
void curve_print(FILE *out, const struct curve *curve, const char *title,
		 int64_t top);

#endif
