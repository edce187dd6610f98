/* A comparison as text and as JSON, and the verdict of --fail-over. */
#ifndef PROFILE_DIFF_REPORT_H
#define PROFILE_DIFF_REPORT_H

#include "lib/format/json.h"
#include "lib/profile/diff.h"

void diff_print(FILE *out, const struct diff *diff);

/* Add the object "comparison". */
void diff_write_json(struct json *json, const struct diff *diff);

/* Add that object's members, or those of one change, to an open object. */
void diff_write_members(struct json *json, const struct diff *diff);
void diff_write_figures(struct json *json, const struct diff *diff,
			const struct change *change);

const char *change_verdict_name(const struct change *change);

/*
 * Returns STATUS_OVER if the whole is slower by more than the percentage. A
 * difference that large which noise might explain gets a warning, and 0.
 */
int diff_check_limit(const struct diff *diff, double percent);

/* The same for any change. The prefix starts each message, and may be "". */
int change_check_limit(const struct change *change, const char *prefix,
		       double percent);

#endif
