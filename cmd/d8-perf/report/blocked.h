/*
 * Finds where the event loop was blocked: the stretches of time in which a main
 * thread ran JavaScript and never went idle.
 */
#ifndef D8_BLOCKED_H
#define D8_BLOCKED_H

#include "cmd/d8-perf/read/analysis.h"
#include "lib/format/json.h"
#include "lib/profile/totals.h"

struct stretch {
	int64_t start, end;
	int64_t offset; /* of its start from the first sample of its run */
	uint32_t thread;
	uint32_t function, line; /* that filled it; the line may be 0 */
	double share;		 /* of the function in the stretch's samples */
};

/* The longest first. Its owner frees the list. */
typedef ARRAY(struct stretch) stretch_list;

/* Fill an empty list, and add the stretches to the profile as marks. */
int blocked_find(stretch_list *stretches, struct analysis *analysis);

/* Prints nothing if there are no stretches. */
void blocked_print(FILE *out, const stretch_list *stretches,
		   const struct totals *totals);

/* Add the array "blocked". */
void blocked_write_json(struct json *json, const stretch_list *stretches,
			const struct totals *totals);

#endif
