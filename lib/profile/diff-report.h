/* A comparison as text and as JSON, and the verdict of --fail-over. */
#ifndef PROFILE_DIFF_REPORT_H
#define PROFILE_DIFF_REPORT_H

#include "lib/format/json.h"
#include "lib/profile/diff.h"

void diff_print(FILE *out, const struct diff *diff);

/* Add the object "comparison". */
void diff_write_json(struct json *json, const struct diff *diff);

/*
 * Returns STATUS_OVER if the whole is slower by more than the percentage. A
 * difference that large which noise might explain gets a warning, and 0.
 */
int diff_check_limit(const struct diff *diff, double percent);

#endif
