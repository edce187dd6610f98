/* Writes a comparison for --csv and --json. */
#ifndef UTRACE_EXPORT_H
#define UTRACE_EXPORT_H

#include "cmd/utrace-gather/compare/comparison.h"

int export_comparison_csv(FILE *out, const struct comparison *c);
int export_comparison_json(struct json *json, const struct comparison *c);

#endif
