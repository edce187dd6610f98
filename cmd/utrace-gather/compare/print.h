/*
 * Prints a comparison as text. The last lines have the format of Mesa's script.
 */
#ifndef UTRACE_PRINT_H
#define UTRACE_PRINT_H

#include "cmd/utrace-gather/compare/comparison.h"

enum print_level {
	PRINT_TOTALS,
	PRINT_SUMMARY, /* also each workload, and the largest changes */
	PRINT_ALL,     /* also each workload, and every event */
};

int print_comparison(FILE *out, const struct comparison *c,
		     enum print_level level);

/* Print a Markdown table of the events that changed most. */
void print_events_markdown(FILE *out, const struct comparison *c);

#endif
