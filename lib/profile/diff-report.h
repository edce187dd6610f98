/* A comparison of profiles as text, as Markdown and as JSON. */
#ifndef PROFILE_DIFF_REPORT_H
#define PROFILE_DIFF_REPORT_H

#include "lib/format/verdict.h"
#include "lib/profile/diff.h"

/* A change in the diff's unit, as yet without a name. */
struct figure diff_figure(const struct diff *diff, const struct change *change);

/* Add the whole to a verdict. The measure is a name like "time in zones". */
void diff_add_whole(struct verdict *verdict, const struct diff *diff,
		    const char *measure);

/* Call verdict_print(), and follow it with the functions that changed. */
void diff_print(FILE *out, const struct diff *diff, struct verdict *verdict);

/* Open the object "comparison", for the caller to add to and end. */
void diff_begin_json(struct json *json, const struct diff *diff,
		     const struct verdict *verdict);

#endif
