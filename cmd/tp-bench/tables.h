/* Prints the results of a trace for people, as plain text or as Markdown. */
#ifndef TP_TABLES_H
#define TP_TABLES_H

#include <stdio.h>

#include "cmd/tp-bench/measurements.h"

enum table_style {
	TABLE_PLAIN,
	TABLE_MARKDOWN,
};

void tables_print_trace(FILE *out, enum table_style style,
			const struct measurements *all,
			const struct trace_runs *trace);

/*
 * Print the "Time taken" line of a kind that has a successful run. Users parse
 * this line, so it keeps the exact form that Perfetto's script gave it.
 */
void tables_print_time_taken(FILE *out, const struct trace_runs *trace,
			     enum run_kind kind);

#endif
